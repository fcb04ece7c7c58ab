package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/plaintext"
)

type attachmentReport struct {
	Name     string `json:"name"`
	MimeType string `json:"mimeType"`
	Size     int    `json:"size"`
	Path     string `json:"path"` // empty unless it was saved
}

// openAttachments makes the folder of --save-attachments, before a script can put a link in its place.
func (c *runCommand) openAttachments() (err error) {
	if c.attachmentsDir == nil {
		return nil
	}
	if err = os.MkdirAll(*c.attachmentsDir, 0o777); err == nil {
		c.attachments, err = os.OpenRoot(*c.attachmentsDir)
	}
	if err != nil {
		return usageErrorf("--save-attachments: %v", err)
	}
	return nil
}

// saveAttachments saves those that it can, if it was asked to.
func (c *runCommand) saveAttachments(list []sandbox.Attachment) (reports []attachmentReport, failure error) {
	if c.attachments != nil {
		defer func() { _ = c.attachments.Close() }() // it holds no data
	}
	reports = []attachmentReport{}
	number := 0
	for _, a := range list {
		report := attachmentReport{Name: a.Name, MimeType: a.MimeType, Size: len(a.Data)}
		if c.attachments != nil {
			if name, err := saveNew(c.attachments, &number, a); err != nil {
				failure = usageErrorf("--save-attachments: %v", err)
			} else {
				report.Path = filepath.Join(*c.attachmentsDir, name)
			}
		}
		reports = append(reports, report)
	}
	return reports, failure
}

// saveNew puts the next free number before the name. So a script replaces no file, and cannot
// make one that a tool would pick up by its name, such as a Makefile.
func saveNew(dir *os.Root, number *int, a sandbox.Attachment) (string, error) {
	plain := strings.Map(func(c rune) rune {
		if unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark) || c == '.' || c == '-' {
			return c
		}
		return '_'
	}, a.Name)
	extension := plaintext.Clip(filepath.Ext(plain), 20)
	plain = plaintext.Clip(strings.TrimSuffix(plain, extension), 200) + extension
	for {
		*number++
		name := fmt.Sprintf("%d-%s", *number, plain)
		file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = file.Write(a.Data)
		if err = errors.Join(err, file.Close()); err != nil {
			_ = dir.Remove(name) // a part would pass for the whole
		}
		return name, err
	}
}

func printAttachments(w io.Writer, reports []attachmentReport) {
	for _, a := range reports {
		if a.Path != "" {
			printf(w, "sandbox: saved %s\n", indented(a.Path))
		} else {
			printf(w, "sandbox: the attachment %q was not saved; see --save-attachments of run\n", a.Name)
		}
	}
}
