package sandboxmcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
)

const (
	maxReturnedImages = 16
	// maxImageDepth reaches the blocks of a list of replies, as in [{content: [block]}].
	maxImageDepth = 3
)

// A runAttachment names, in the report, one of the blocks that follow it.
type runAttachment struct {
	Name     string `json:"name"`
	MimeType string `json:"mime_type"`
	Size     int    `json:"size"`
}

// imageType gives mimeType without its parameters, if models take it. Another, such as SVG,
// can make a client refuse the whole result.
func imageType(mimeType string) (string, bool) {
	bare := bareType(mimeType)
	return bare, slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, bare)
}

func bareType(mimeType string) string {
	bare, _, _ := strings.Cut(mimeType, ";")
	return strings.ToLower(strings.TrimSpace(bare))
}

// attachmentBlocks gives a block for each attachment. Text goes as text while it fits in room.
func attachmentBlocks(attachments []sandbox.Attachment, room int) (blocks []mcp.Content) {
	for i, a := range attachments {
		bare, isImage := imageType(a.MimeType)
		if isImage && len(a.Data) > 0 {
			blocks = append(blocks, &mcp.ImageContent{MIMEType: bare, Data: a.Data})
			continue
		}
		resource := &mcp.ResourceContents{URI: fmt.Sprintf("attachment:///%d/%s", i+1, url.PathEscape(a.Name)), MIMEType: a.MimeType}
		isText := strings.HasPrefix(bare, "text/") || strings.HasSuffix(bare, "json") || strings.HasSuffix(bare, "xml")
		if isText && len(a.Data) > 0 && len(a.Data) <= room && utf8.Valid(a.Data) {
			resource.Text, room = string(a.Data), room-len(a.Data)
		} else {
			resource.Blob = append([]byte{}, a.Data...) // not nil, or an empty one would have neither key
		}
		blocks = append(blocks, &mcp.EmbeddedResource{Resource: resource})
	}
	return blocks
}

// returnedImages finds the image blocks in a script's value. If that is over limit, it also
// returns it without their data, so that the rest may fit.
func returnedImages(value json.RawMessage, limit int) (images []mcp.Content, _ json.RawMessage) {
	lean := value
	var visit func(text json.RawMessage, depth int)
	visit = func(text json.RawMessage, depth int) {
		if len(images) == maxReturnedImages || !bytes.Contains(text, []byte(`"image"`)) {
			return
		}
		var block struct {
			Type, MimeType string
			Data           []byte
		}
		if text[0] == '{' && json.Unmarshal(text, &block) == nil && block.Type == "image" && len(block.Data) > 0 {
			if bare, ok := imageType(block.MimeType); ok {
				images = append(images, &mcp.ImageContent{MIMEType: bare, Data: block.Data})
				if len(value) > limit {
					lean = bytes.Replace(lean, text, fmt.Appendf(nil, `{"type":"image","mimeType":%q,"sent_as_image":%d}`, bare, len(images)), 1)
				}
				return
			}
		}
		d := json.NewDecoder(bytes.NewReader(text))
		open, _ := d.Token()
		for _, nests := open.(json.Delim); nests && depth < maxImageDepth && d.More(); {
			if open == json.Delim('{') {
				_, _ = d.Token() // the key; Decode repeats any error
			}
			var member json.RawMessage
			if d.Decode(&member) != nil {
				return
			}
			visit(member, depth+1)
		}
	}
	visit(value, 0)
	return images, lean
}
