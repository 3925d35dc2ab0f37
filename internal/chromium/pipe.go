package chromium

import (
	"bufio"
	"errors"
	"io"
	"os"

	"cdpgateway/internal/buffers"
	"cdpgateway/internal/cdp"
	"cdpgateway/internal/rawio"
)

// MaxMessage is the most that Chromium reads at once. More closes the pipe.
const MaxMessage = 100<<20 - 1024

// Pipe carries CBOR messages. Any goroutine may Send; one at a time may Receive.
type Pipe struct {
	commands *os.File
	replies  *os.File
	writer   *rawio.Conn
	reader   *bufio.Reader
	large    *buffers.Buffer // holds the last message if it did not fit the reader
}

// newPipe also returns the browser's ends, its descriptors 3 and 4.
func newPipe() (*Pipe, []*os.File, error) {
	browserReads, commands, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	replies, browserWrites, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, browserReads.Close(), commands.Close())
	}
	enlarge(commands)
	enlarge(replies)
	pipe := &Pipe{commands: commands, replies: replies, writer: rawio.New(commands), reader: bufio.NewReaderSize(rawio.New(replies), 128<<10)}
	return pipe, []*os.File{browserReads, browserWrites}, nil
}

// Send writes one command. Chromium reads on a thread of its own, so this
// blocks only on a frozen browser, until that is killed.
func (p *Pipe) Send(m *cdp.Message) error {
	buffer := buffers.Get(m.Size())
	defer buffer.Release()
	buffer.B = m.AppendCommand(buffer.B)
	_, err := p.writer.Write(buffer.B)
	return err
}

// Receive reads the next message into m, which is valid until the next call.
func (p *Pipe) Receive(m *cdp.Message) error {
	if p.large != nil {
		p.large.Release()
		p.large, *m = nil, cdp.Message{}
	}
	header, err := p.reader.Peek(cdp.HeaderSize)
	if err != nil {
		return err
	}
	size := cdp.EnvelopeSize(header)
	if size == 0 {
		return errors.New("the browser does not speak CBOR on its debugging pipe")
	}
	var encoded []byte
	if size <= p.reader.Size() {
		encoded, err = p.reader.Peek(size)
		_, _ = p.reader.Discard(len(encoded))
	} else {
		p.large = buffers.Get(size)
		encoded = p.large.B[:size]
		_, err = io.ReadFull(p.reader, encoded)
	}
	if err == nil {
		m.ParseCBOR(encoded)
	}
	return err
}

// Ready reports whether a whole further message has arrived, so that output can
// be gathered into one write.
func (p *Pipe) Ready() bool {
	if p.reader.Buffered() < cdp.HeaderSize {
		return false
	}
	header, _ := p.reader.Peek(cdp.HeaderSize)
	return cdp.EnvelopeSize(header) <= p.reader.Buffered()
}

func (p *Pipe) close() {
	p.commands.Close()
	p.replies.Close()
}
