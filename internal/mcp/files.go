package mcp

import (
	"bytes"
	"context"
	"io"
	"os"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cdpgateway/internal/control"
	"cdpgateway/internal/driver"
)

// maxInline bounds the file data in one result, which is held in memory and is not streamed.
const maxInline = 10 << 20

type putFileParams struct {
	SessionID string  `json:"sessionId"`
	Name      string  `json:"name" jsonschema:"The file's name, as the page will see it"`
	Text      *string `json:"text,omitzero" jsonschema:"The content, as text"`
	Base64    []byte  `json:"base64,omitzero" jsonschema:"The content, in place of text"`
}

func (t tools) putFile(_ context.Context, caller control.Caller, params putFileParams) (control.Upload, error) {
	if (params.Text == nil) == (params.Base64 == nil) {
		return control.Upload{}, control.Errorf(driver.InvalidArgument, "give exactly one of text and base64")
	}
	content := params.Base64
	if params.Text != nil {
		content = []byte(*params.Text)
	}
	return t.service.Upload(caller, params.SessionID, params.Name, bytes.NewReader(content))
}

type getDownloadParams struct {
	SessionID string `json:"sessionId"`
	GUID      string `json:"guid" jsonschema:"From download_list"`
}

func (t tools) getDownload(_ context.Context, caller control.Caller, params getDownloadParams) (mcp.Content, error) {
	resource := &mcp.ResourceContents{URI: "gateway:downloads/" + params.GUID}
	err := t.service.ReadDownload(caller, params.SessionID, params.GUID, func(file *os.File, download control.Download) error {
		if download.Size > maxInline {
			return control.Errorf(control.TooLarge, "the file has %d bytes, and MCP returns at most %d; a daemon streams it at GET /v1/sessions/{id}/downloads/{guid}", download.Size, maxInline)
		}
		content, err := io.ReadAll(file)
		// A model can read text, but not base64.
		if len(content) > 0 && utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 {
			resource.MIMEType, resource.Text = "text/plain", string(content)
		} else {
			resource.MIMEType, resource.Blob = "application/octet-stream", content
		}
		return err
	})
	return &mcp.EmbeddedResource{Resource: resource}, err
}
