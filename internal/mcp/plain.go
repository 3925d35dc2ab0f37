package mcp

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// plainVersions are listed here, and not taken from the SDK, so that a new one is the SDK's to answer.
var plainVersions = []string{"2025-03-26", "2025-06-18", "2025-11-25", selfDescribing}

// plainCall is a tools/call as the official clients write it.
type plainCall struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"` // the tool checks them
		Meta      struct {
			Version      string                  `json:"io.modelcontextprotocol/protocolVersion"`
			Client       *mcp.Implementation     `json:"io.modelcontextprotocol/clientInfo"`
			Capabilities *mcp.ClientCapabilities `json:"io.modelcontextprotocol/clientCapabilities"`
			Others       jsontext.Value          `json:",embed"` // no tool reads them
		} `json:"_meta"`
	} `json:"params"`
}

func hasOnly(header http.Header, name string, allowed ...string) bool {
	values := header.Values(name)
	return len(values) == 1 && slices.Contains(allowed, values[0])
}

func hasPlainHeaders(r *http.Request) bool {
	return r.Method == http.MethodPost && hasOnly(r.Header, versionHeader, plainVersions...) &&
		hasOnly(r.Header, "Content-Type", "application/json") && hasOnly(r.Header, "Accept", "application/json, text/event-stream") &&
		r.Header.Get("Last-Event-Id") == ""
}

// readPlainCall reports false for a request that has anything more or less than a plain call.
func readPlainCall(r *http.Request, body []byte) (c plainCall, ok bool) {
	if !hasPlainHeaders(r) {
		return c, false
	}
	if json.Unmarshal(body, &c, json.RejectUnknownMembers(true)) != nil || c.JSONRPC != "2.0" || c.Method != callMethod {
		return c, false
	}
	if _, err := strconv.ParseInt(string(c.ID), 10, 53); err != nil && c.ID.Kind() != '"' {
		return c, false
	}
	meta := c.Params.Meta
	if r.Header.Get(versionHeader) != selfDescribing {
		return c, meta.Version == ""
	}
	// A proxy may route or filter by these headers, so they must agree with the body.
	return c, meta.Version == selfDescribing && meta.Client != nil && meta.Capabilities != nil &&
		hasOnly(r.Header, "Mcp-Method", c.Method) && hasOnly(r.Header, "Mcp-Name", c.Params.Name)
}

func (c *plainCall) answer(w http.ResponseWriter, server *mcp.Implementation, result *mcp.CallToolResult) {
	var response struct {
		JSONRPC string         `json:"jsonrpc"`
		ID      jsontext.Value `json:"id"`
		Result  struct {
			Meta    mcp.Meta      `json:"_meta,omitzero"`
			Type    string        `json:"resultType,omitzero"`
			Content []mcp.Content `json:"content"`
			IsError bool          `json:"isError,omitzero"`
		} `json:"result"`
	}
	response.JSONRPC, response.ID = c.JSONRPC, c.ID
	response.Result.Content, response.Result.IsError = result.Content, result.IsError
	if c.Params.Meta.Version == selfDescribing {
		response.Result.Meta, response.Result.Type = mcp.Meta{mcp.MetaKeyServerInfo: server}, "complete"
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, &response) // it fails only when the client has gone
}
