package wire

import (
	"mime"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxAttachments bounds the attachments of a job. Job.DataSize bounds the sum of their data.
	MaxAttachments = 64
	// MaxAttachmentText bounds an attachment's name and its MIME type, in bytes.
	MaxAttachmentText = 255
	// UnknownMimeType is the type of bytes that nothing is known of.
	UnknownMimeType = "application/octet-stream"
)

// An Attachment is a file that the script gives its caller. It has no answer, so a journal
// does not record it: a resumed script sends it again.
type Attachment struct {
	Name, MimeType string
	Data           []byte
}

func (m *Attachment) fields(c *codec) {
	text(c, &m.Name)
	text(c, &m.MimeType)
	text(c, &m.Data)
}

// IsAttachmentName reports whether name is visible text that names no other folder, drive
// or stream, and no hidden file.
func IsAttachmentName(name string) bool {
	return name != "" && len(name) <= MaxAttachmentText && name[0] != '.' && utf8.ValidString(name) &&
		!strings.ContainsAny(name, `/\:`) && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) })
}

// MimeType returns the usual spelling of a MIME type, which is printable ASCII, or "" if text is none.
func MimeType(text string) string {
	if len(text) > MaxAttachmentText {
		return ""
	}
	kind, parameters, err := mime.ParseMediaType(text)
	text = mime.FormatMediaType(kind, parameters)
	if err != nil || !strings.Contains(kind, "/") || len(text) > MaxAttachmentText || strings.Contains(text, "\t") {
		return ""
	}
	return text
}

// An AttachmentCount is what a job has attached so far. The worker and the host each keep one.
type AttachmentCount struct {
	count int
	size  int64
}

// Add counts m, unless that would pass MaxAttachments or dataSize.
func (c *AttachmentCount) Add(m *Attachment, dataSize int64) bool {
	if c.count == MaxAttachments || int64(len(m.Data)) > dataSize-c.size {
		return false
	}
	c.count, c.size = c.count+1, c.size+int64(len(m.Data))
	return true
}

// Len returns how many have been counted.
func (c *AttachmentCount) Len() int { return c.count }
