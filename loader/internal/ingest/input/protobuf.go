package input

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// protobufSplitter tells one bare message from a length-delimited stream.
//
// Framing alone cannot: a bare message can frame as a stream by chance, and a
// stream whose first record is 10 bytes long can frame as a message. So a file
// is bare if it is a message to its last byte and is not a stream of messages.
// What only opens like a message is refused. All else is read as a stream, whose errors have a position.
func (f *File) protobufSplitter(content *bufio.Reader, head []byte) (splitter, error) {
	if looksLikeJSON(head) {
		return nil, errors.New("this is JSON, not protobuf: pass --format json, or end the name in .json")
	}
	if len(head) == 0 || !opensMessage(head[0]) {
		return splitDelimited, nil
	}
	size, fields, isMessage := measureMessage(content)
	content, err := f.content()
	if err != nil {
		return nil, err
	}
	// No stream frames by chance as three fields in order.
	if !isMessage && fields < 3 || opensWithRecords(content) {
		return splitDelimited, nil
	}
	if !isMessage {
		return nil, errUndelimited
	}
	return func(r reading, yield func(Record) bool) error {
		var buffer bytes.Buffer
		if err := r.readRecord(&buffer, size); err != nil {
			return err
		}
		yield(Record{Bytes: buffer.Bytes(), Position: "byte 0", Size: size, Weight: size})
		return nil
	}, nil
}

// opensMessage says whether a byte is the tag of one of the first three
// fields, as a number or as bytes. Encoders write fields in order.
func opensMessage(tag byte) bool {
	number, wireType := protowire.DecodeTag(uint64(tag))
	return number >= 1 && number <= 3 && (wireType == protowire.VarintType || wireType == protowire.BytesType)
}

// measureMessage says whether the content is one message to its end, how long that is, and how many
// fields it has in rising order. If its first field comes again after others, a second message has begun.
func measureMessage(content *bufio.Reader) (size int64, fields int, isMessage bool) {
	for first, highest := protowire.Number(0), protowire.Number(0); ; {
		head, err := content.Peek(2 * binary.MaxVarintLen64)
		if len(head) == 0 {
			return size, fields, errors.Is(err, io.EOF)
		}
		number, wireType, tagSize := protowire.ConsumeTag(head)
		if tagSize < 0 || number == first && highest > first {
			return 0, fields, false
		}
		var length uint64
		var valueSize int
		if wireType == protowire.BytesType {
			length, valueSize = protowire.ConsumeVarint(head[tagSize:])
		} else {
			valueSize = protowire.ConsumeFieldValue(number, wireType, head[tagSize:])
		}
		if valueSize < 0 || length > math.MaxInt32 {
			return 0, fields, false
		}
		skipped, err := content.Discard(tagSize + valueSize + int(length))
		if err != nil {
			return 0, fields, false
		}
		size += int64(skipped)
		if number > highest {
			first, highest, fields = cmp.Or(first, number), number, fields+1
		}
	}
}

// opensWithRecords says whether the first few records of a stream are messages.
// The last may be cut short, or such a stream could pass for a bare message.
func opensWithRecords(content *bufio.Reader) bool {
	for range 8 {
		length, _, err := readLength(content)
		if err != nil {
			return true
		}
		if first, _ := content.Peek(1); length > 0 && len(first) > 0 && !opensMessage(first[0]) {
			return false
		}
		record := &io.LimitedReader{R: content, N: length}
		if _, _, isMessage := measureMessage(bufio.NewReader(record)); !isMessage {
			_, _ = io.Copy(io.Discard, record) // What is left of N is what the file lacks.
			return record.N > 0
		}
	}
	return true
}

func splitDelimited(r reading, yield func(Record) bool) error {
	var buffer bytes.Buffer
	for offset := int64(0); ; {
		position := fmt.Sprintf("byte %d", offset)
		length, prefixSize, err := readLength(r.content)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = r.readRecord(&buffer, length)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", position, err)
		}
		if !yield(Record{Bytes: buffer.Bytes(), Position: position, Size: length, Weight: length}) {
			return nil
		}
		offset += int64(prefixSize) + length
	}
}

const notDelimited = "it is cut short, or is not length-delimited protobuf"

// readLength reads the prefix of a record. It returns io.EOF only between records.
func readLength(content *bufio.Reader) (length int64, prefixSize int, err error) {
	head, err := content.Peek(binary.MaxVarintLen64)
	value, prefixSize := protowire.ConsumeVarint(head)
	switch {
	case prefixSize > 0 && value <= math.MaxInt64:
		_, err = content.Discard(prefixSize)
		return int64(value), prefixSize, err
	case len(head) == 0 || err != nil && !errors.Is(err, io.EOF):
		return 0, 0, err
	default:
		return 0, 0, errors.New("the file has no record length here: " + notDelimited)
	}
}

// readRecord passes over length bytes, and keeps only their head if they are too many.
func (r reading) readRecord(buffer *bytes.Buffer, length int64) error {
	keep := length
	if length > int64(r.maxRecordBytes) {
		keep = int64(min(headBytes, r.maxRecordBytes))
	}
	_, _ = r.whole.Write(binary.AppendVarint(nil, length)) // Flush reports any error.
	content := io.TeeReader(r.content, r.whole)
	buffer.Reset()
	read, err := io.CopyN(buffer, content, keep)
	if err == nil && keep < length {
		read, err = io.CopyN(io.Discard, content, length-keep)
		read += keep
	}
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("the file ends %d bytes into a record of %d: %s", read, length, notDelimited)
	}
	return err
}
