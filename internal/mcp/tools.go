package mcp

import (
	"context"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/control"
	"cdpgateway/internal/driver"
)

const (
	readOnly = true
	changes  = false
)

// tools is a server and what it offers. It does not change once it serves.
type tools struct {
	server   *mcp.Server
	identity *mcp.Implementation
	service  *control.Service
	byName   map[string]toolFunc
}

type toolFunc func(ctx context.Context, caller control.Caller, arguments []byte) *mcp.CallToolResult

func (t tools) addAll() {
	s := t.service
	add(t, "session_create", changes, s.OpenSession, "Open a browser session, with its own cookies and storage and no page yet.")
	add(t, "session_list", readOnly, s.ListSessions, "List your sessions.")
	add(t, "session_close", changes, s.CloseSession, "Close a session, with its pages and files.")
	add(t, "page_open", changes, s.OpenPage, "Open a page in a session. Its id is the pageId of the other tools.")
	add(t, "page_list", readOnly, s.ListPages, "List pages, popups included, with their URL and title.")
	add(t, "page_close", changes, s.ClosePage, "Close a page.")
	add(t, "file_put", changes, t.putFile, "Store a file in a session. Give the path that it returns to upload_file.")
	add(t, "download_list", readOnly, s.ListDownloads, "List the files that a session's pages have downloaded.")
	add(t, "download_get", readOnly, t.getDownload, "Return a finished download.")
	for i := range driver.Commands {
		t.addCommand(&driver.Commands[i])
	}
}

func add[P, R any](t tools, name string, onlyReads bool, run func(context.Context, control.Caller, P) (R, error), description string) {
	t.addTool(name, description, onlyReads, schemaOf(reflect.TypeFor[P]()), func(ctx context.Context, caller control.Caller, arguments []byte) (any, error) {
		var params P
		if err := driver.DecodeParams(arguments, &params); err != nil {
			return nil, err
		}
		return run(ctx, caller, params)
	})
}

// addCommand offers a page command, whose arguments are its parameters and a pageId.
func (t tools) addCommand(command *driver.Command) {
	schema := schemaOf(command.Params)
	schema.Properties["pageId"] = &jsonschema.Schema{Type: "string"}
	schema.Required = append([]string{"pageId"}, schema.Required...)
	schema.PropertyOrder = append([]string{"pageId"}, schema.PropertyOrder...)
	onlyReads := command.Capability&(capability.PageWrite|capability.JavaScriptEvaluate) == 0
	t.addTool(command.Tool, command.Description, onlyReads, schema, func(ctx context.Context, caller control.Caller, arguments []byte) (any, error) {
		var split struct {
			PageID string         `json:"pageId"`
			Params jsontext.Value `json:",embed"`
		}
		if err := driver.DecodeParams(arguments, &split); err != nil {
			return nil, err
		}
		return t.service.Run(ctx, caller, split.PageID, command, split.Params)
	})
}

func schemaOf(params reflect.Type) *jsonschema.Schema {
	schema, err := jsonschema.ForType(params, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]byte]():         {Type: "string", ContentEncoding: "base64"},
		reflect.TypeFor[jsontext.Value](): {Type: "object"},
	}})
	if err != nil {
		panic(err) // the types are our own
	}
	// Some models take only one type for a property, and Go's nil means no more than "left out".
	for _, property := range schema.Properties {
		if len(property.Types) == 2 {
			property.Type, property.Types = property.Types[1], nil
		}
	}
	return schema
}

func (t tools) addTool(name, description string, onlyReads bool, schema *jsonschema.Schema, run func(context.Context, control.Caller, []byte) (any, error)) {
	tool := &mcp.Tool{Name: name, Description: description, InputSchema: schema, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: onlyReads}}
	t.byName[name] = func(ctx context.Context, caller control.Caller, arguments []byte) *mcp.CallToolResult {
		value, err := run(ctx, caller, arguments)
		if err != nil {
			// A tool's failure is a result, so that the model reads it.
			return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{asJSON(map[string]any{"error": t.service.Explain(ctx, err)})}}
		}
		return resultOf(value)
	}
	t.server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		call := ctx.Value(callKey{}).(call)
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(call.life, func() { cancel(context.Cause(call.life)) })()
		return t.byName[name](ctx, call.caller, request.Params.Arguments), nil
	})
}

func resultOf(value any) *mcp.CallToolResult {
	var content mcp.Content
	var dialogs []driver.Dialog
	switch value := value.(type) {
	case *mcp.CallToolResult:
		return value
	case mcp.Content:
		content = value
	case driver.Snapshot:
		content = &mcp.TextContent{Text: fmt.Sprintf("url: %q\ntitle: %q\n%s", value.URL, value.Title, value.Snapshot)}
		dialogs = value.Dialogs
	case driver.Text:
		content, dialogs = &mcp.TextContent{Text: value.Text}, value.Dialogs
	case driver.File:
		content = &mcp.ImageContent{MIMEType: value.MediaType, Data: value.Data}
		if value.MediaType == "application/pdf" {
			content = &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "gateway:page.pdf", MIMEType: value.MediaType, Blob: value.Data}}
		}
	default:
		content = asJSON(value)
	}
	result := &mcp.CallToolResult{Content: []mcp.Content{content}}
	if len(dialogs) > 0 {
		result.Content = append(result.Content, asJSON(map[string]any{"dialogs": dialogs}))
	}
	return result
}

func asJSON(value any) mcp.Content {
	text, _ := json.Marshal(value, control.Encoding)
	return &mcp.TextContent{Text: string(text)}
}
