package cdp

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Chromium's error codes.
const (
	CodeParse          = -32700
	CodeInvalidRequest = -32600
	CodeNoSuchMethod   = -32601
	CodeInvalidParams  = -32602
	CodeServer         = -32000
	CodeNoSuchSession  = -32001
)

// Error is a protocol error.
type Error struct {
	Code    int
	Message string
}

// Errorf returns an Error with a formatted message.
func Errorf(code int, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// Message is a command, a reply or an event. Its Values alias the buffer that it
// was parsed from: Clone what must outlive the call that received it.
type Message struct {
	ID        int
	NoID      bool   // on the reply to a message whose id could not be read
	SessionID string // "" is the connection's own browser session
	Method    string // "" on a reply
	Params    Value
	Result    Value
	Error     Value
}

// Reply returns the successful answer to the command m. A nil result is {}.
func (m *Message) Reply(result Value) *Message {
	if result == nil {
		result = Object()
	}
	return &Message{ID: m.ID, SessionID: m.SessionID, Result: result}
}

// Fail returns the answer to the command m that reports err.
func (m *Message) Fail(err error) *Message {
	code := CodeServer
	if protocol, ok := errors.AsType[*Error](err); ok {
		code = protocol.Code
	}
	return &Message{ID: m.ID, NoID: m.NoID, SessionID: m.SessionID, Error: Object("code", code, "message", err.Error())}
}

// Err returns a reply's error as an *Error, or nil.
func (m *Message) Err() error {
	if m.Error == nil {
		return nil
	}
	return &Error{Code: m.Error.Get("code").Int(), Message: m.Error.Get("message").Text()}
}

// ParseCommand reads a client's JSON into m, appending its CBOR form to buffer,
// which it returns. After an error m still addresses the reply, as far as known.
func (m *Message) ParseCommand(text, buffer []byte, maxDepth int) ([]byte, error) {
	*m = Message{NoID: true}
	encoded, err := appendFromJSON(buffer, text, maxDepth)
	if err != nil {
		m.salvageAddress(text)
		return buffer, fmt.Errorf("%w%w", &Error{Code: CodeParse, Message: "JSON: "}, err)
	}
	root := Value(encoded[len(buffer):])
	problem := ""
	for key, value := range root.pairs {
		switch kind := value.Kind(); {
		case key.Is("id"):
			m.ID, m.NoID = value.Int(), kind != Number || value[0] == byteDouble
		case key.Is("method"):
			m.Method = value.Text()
		case key.Is("sessionId") && kind == String:
			m.SessionID = value.Text()
		case key.Is("sessionId"):
			problem = "Message may have string 'sessionId' property"
		case key.Is("params") && kind == Map:
			m.Params = value
		case key.Is("params") && kind != Null:
			problem = "Message may have object 'params' property"
		case !key.Is("params"):
			problem = "Message has property other than 'id', 'method', 'sessionId', 'params'"
		}
	}
	switch {
	case root.Kind() != Map:
		problem = "Message must be an object"
	case m.NoID:
		problem = "Message must have integer 'id' property"
	case m.Method == "":
		problem = "Message must have string 'method' property"
	}
	if problem != "" {
		return encoded, &Error{Code: CodeInvalidRequest, Message: problem}
	}
	return encoded, nil
}

// salvageAddress finds the id in JSON that only our strictness refused, so that
// its sender is not left waiting.
func (m *Message) salvageAddress(text []byte) {
	var address struct {
		ID        *int32 `json:"id"`
		SessionID string `json:"sessionId"`
	}
	err := json.Unmarshal(text, &address, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err == nil && address.ID != nil {
		m.ID, m.NoID, m.SessionID = int(*address.ID), false, address.SessionID
	}
}

// ParseCBOR reads one of Chromium's messages into m.
func (m *Message) ParseCBOR(encoded []byte) {
	*m = Message{}
	for key, value := range Value(encoded).pairs {
		switch string(key.Bytes()) {
		case "id":
			m.ID = value.Int()
		case "sessionId":
			m.SessionID = value.Text()
		case "method":
			m.Method = value.Text()
		case "params":
			m.Params = value
		case "result":
			m.Result = value
		case "error":
			m.Error = value
		}
	}
}

// AppendCommand appends the command m in the form that Chromium's pipe takes.
func (m *Message) AppendCommand(dst []byte) []byte {
	start := len(dst)
	dst = openContainer(dst, byteMap)
	dst = appendNumber(appendString(dst, "id"), float64(m.ID))
	dst = appendString(appendString(dst, "method"), m.Method)
	if m.SessionID != "" {
		dst = appendString(appendString(dst, "sessionId"), m.SessionID)
	}
	if m.Params != nil {
		dst = append(appendString(dst, "params"), m.Params...)
	}
	return closeContainer(dst, start)
}

// AppendJSON appends the reply or event m as a client receives it.
func (m *Message) AppendJSON(dst []byte) []byte {
	dst = append(dst, '{')
	if m.Method != "" {
		dst = append(appendQuoted(append(dst, `"method":`...), []byte(m.Method)), ',')
	} else if !m.NoID {
		dst = append(strconv.AppendInt(append(dst, `"id":`...), int64(m.ID), 10), ',')
	}
	if m.Params != nil {
		dst = append(m.Params.AppendJSON(append(dst, `"params":`...)), ',')
	}
	if m.Result != nil {
		dst = append(m.Result.AppendJSON(append(dst, `"result":`...)), ',')
	}
	if m.Error != nil {
		dst = append(m.Error.AppendJSON(append(dst, `"error":`...)), ',')
	}
	if m.SessionID != "" {
		dst = appendQuoted(append(dst, `"sessionId":`...), []byte(m.SessionID))
	}
	return closeJSON(dst, '}')
}

// Size is about how many bytes m takes in either form, for choosing a buffer.
func (m *Message) Size() int { return len(m.Params) + len(m.Result) + len(m.Error) + 256 }
