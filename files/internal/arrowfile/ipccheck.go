package arrowfile

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Arrow's reader allocates by the counts in a file's metadata before it checks them, and running out
// of memory cannot be recovered from. So those counts are checked here first. An offset that points
// outside the file panics, as it would in the reader.

// Where each field lies in its table, from Arrow's File.fbs, Message.fbs and Schema.fbs.
const (
	footerSchema, footerDictionaries, footerBatches          = 6, 8, 10
	messageKind, messageHeader, messageBody, messageMetadata = 6, 8, 10, 12
	schemaFields, schemaMetadata                             = 6, 8
	fieldChildren, fieldMetadata                             = 14, 16
	dictionaryBatch                                          = 6
	batchBufferCounts                                        = 12
)

var errFalseCounts = errors.New("the header claims more than the file holds: it is truncated or damaged")

// ipcCheck walks the metadata. Each entry takes at least a byte, so the budget of entries is the size of the file.
type ipcCheck struct{ budget int64 }

func checkIPC(data []byte) error {
	c := &ipcCheck{int64(len(data))}
	switch {
	case !bytes.HasPrefix(data, ipc.Magic):
		c.stream(data)
	case bytes.HasSuffix(data[len(ipc.Magic):], ipc.Magic):
		c.file(data)
	default:
		return errFalseCounts
	}
	if c.budget < 0 {
		return errFalseCounts
	}
	return nil
}

func (c *ipcCheck) file(data []byte) {
	end := len(data) - len(ipc.Magic) - 4
	footer := rootTable(data[end-int(binary.LittleEndian.Uint32(data[end:])) : end])
	c.schema(childTable(footer, footerSchema))
	for _, blocks := range []flatbuffers.VOffsetT{footerDictionaries, footerBatches} {
		const blockSize = 24
		for _, at := range c.vector(footer, blocks, blockSize) {
			metadata, _ := cutMessage(data[footer.GetInt64(at):])
			c.message(rootTable(metadata))
		}
	}
}

func (c *ipcCheck) stream(data []byte) {
	for len(data) > 0 && c.budget >= 0 {
		metadata, rest := cutMessage(data)
		if len(metadata) == 0 {
			return
		}
		message := rootTable(metadata)
		c.message(message)
		data = rest[message.GetInt64Slot(messageBody, 0):]
	}
}

// cutMessage splits data after the metadata of the message that it starts with.
func cutMessage(data []byte) (metadata, rest []byte) {
	data = bytes.TrimPrefix(data, []byte("\xff\xff\xff\xff"))
	length := binary.LittleEndian.Uint32(data)
	return data[4:][:length], data[4:][length:]
}

func (c *ipcCheck) message(message flatbuffers.Table) {
	c.vector(message, messageMetadata, flatbuffers.SizeUOffsetT)
	header := childTable(message, messageHeader)
	switch ipc.MessageType(message.GetByteSlot(messageKind, 0)) {
	case ipc.MessageSchema:
		c.schema(header)
	case ipc.MessageDictionaryBatch:
		c.batch(childTable(header, dictionaryBatch))
	default:
		c.batch(header)
	}
}

func (c *ipcCheck) batch(batch flatbuffers.Table) {
	for _, at := range c.vector(batch, batchBufferCounts, flatbuffers.SizeInt64) {
		c.claim(batch.GetInt64(at))
	}
}

func (c *ipcCheck) schema(schema flatbuffers.Table) {
	c.vector(schema, schemaMetadata, flatbuffers.SizeUOffsetT)
	c.fields(schema, schemaFields, 0)
}

func (c *ipcCheck) fields(parent flatbuffers.Table, slot flatbuffers.VOffsetT, depth int) {
	const maxDepth = 64
	if depth > maxDepth {
		c.budget = -1
	}
	for _, at := range c.vector(parent, slot, flatbuffers.SizeUOffsetT) {
		field := flatbuffers.Table{Bytes: parent.Bytes, Pos: parent.Indirect(at)}
		c.vector(field, fieldMetadata, flatbuffers.SizeUOffsetT)
		c.fields(field, fieldChildren, depth+1)
	}
}

func (c *ipcCheck) claim(entries int64) bool {
	if entries < 0 || entries > c.budget {
		c.budget = -1
		return false
	}
	c.budget -= entries
	return true
}

// vector returns the positions of a vector's entries, or none if they exceed the budget.
func (c *ipcCheck) vector(t flatbuffers.Table, slot flatbuffers.VOffsetT, entrySize int) (positions []flatbuffers.UOffsetT) {
	field := flatbuffers.UOffsetT(t.Offset(slot))
	if field == 0 || !c.claim(int64(t.VectorLen(field))) {
		return nil
	}
	for i := range t.VectorLen(field) {
		positions = append(positions, t.Vector(field)+flatbuffers.UOffsetT(i*entrySize))
	}
	return positions
}

func rootTable(data []byte) flatbuffers.Table {
	return flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}
}

func childTable(t flatbuffers.Table, slot flatbuffers.VOffsetT) (child flatbuffers.Table) {
	t.Union(&child, flatbuffers.UOffsetT(t.Offset(slot)))
	return child
}
