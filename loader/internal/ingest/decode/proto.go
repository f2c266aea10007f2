package decode

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var errMalformed = errors.New("not protobuf, or cut short")

// AppendProto appends the payload of one protobuf message to dst. On an error
// it returns dst at its old length. It allocates only for maps, for a message
// sent in several parts, and for a message type of more than 24 fields.
func (d *Decoder) AppendProto(dst, wire []byte) ([]byte, error) {
	if len(wire) > MaxPayloadBytes {
		return dst, ErrTooLarge
	}
	out, err := d.root.appendProto(dst, wire, boundsAfter(dst))
	return finish(dst, out, err)
}

// A slot says where a field occurs in its message. It does not list the
// occurrences, so that memory does not grow with them.
type slot struct {
	bits       uint64 // The last occurrence's number, or its length.
	start, end uint32 // From the first occurrence to the last. An absent field ends at 0.
}

// appendProto first finds the fields, which may come in any order, and then
// writes them as they were declared.
func (m *message) appendProto(dst, wire []byte, b bounds) (_ []byte, err error) {
	if b.depth--; b.depth < 0 {
		return nil, errTooDeep
	}
	var slots []slot
	switch n := len(m.fields); { // A constant size keeps them on the stack, and a small one is quicker to clear.
	case n <= 2:
		slots = make([]slot, 2)
	case n <= 24:
		slots = make([]slot, 24)
	default:
		slots = make([]slot, n)
	}
	if err := m.locate(slots, wire); err != nil {
		return nil, err
	}
	dst = append(dst, '{')
	for i, f := range m.fields {
		s := slots[i]
		if s.end == 0 {
			dst = append(dst, f.unset...)
			continue
		}
		dst = append(dst, f.label...)
		switch occurrences := wire[s.start:s.end]; {
		case f.isList:
			dst, err = f.appendProtoList(dst, occurrences, b)
		case f.isMap:
			dst, err = f.appendProtoMap(dst, occurrences, b)
		default:
			dst, err = f.appendProtoSingular(dst, occurrences, s.bits, b)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.name, err)
		}
		if dst = append(dst, ','); len(dst) > b.end {
			return nil, ErrTooLarge
		}
	}
	return closeWith(dst, '}'), nil
}

// locate checks the framing of a message and fills in a slot for each field.
// Like protobuf-go, it takes a field of the wrong wire type for an unknown one.
func (m *message) locate(slots []slot, wire []byte) error {
	for at := 0; at < len(wire); {
		number, wireType, bits, size := nextField(wire[at:])
		if size < 0 {
			return errMalformed
		}
		var f *field
		if int(number) < len(m.low) {
			f = m.low[number]
		} else {
			f = m.byNumber[number]
		}
		if f != nil && (wireType == f.wireType || f.isList && wireType == protowire.BytesType) {
			s := &slots[f.index]
			if s.end == 0 {
				s.start = uint32(at)
			}
			s.bits, s.end = bits, uint32(at+size)
			for _, rival := range f.rivals {
				slots[rival] = slot{}
			}
		}
		at += size
	}
	return nil
}

// appendProtoSingular writes the last occurrence of a scalar, or all those of a message, merged.
func (f *field) appendProtoSingular(dst, occurrences []byte, bits uint64, b bounds) ([]byte, error) {
	if f.message == nil {
		return f.appendProtoValue(dst, occurrences, bits, b)
	}
	var merged []byte
	for len(occurrences) > 0 {
		number, wireType, length, size := nextField(occurrences)
		if number == f.number && wireType == protowire.BytesType {
			part := tail(occurrences[:size], length)
			switch {
			case size == len(occurrences) && merged == nil:
				return f.message.appendProto(dst, part, b)
			case new(message).locate(nil, part) != nil: // Or the next part could complete one that is cut short.
				return nil, errMalformed
			}
			merged = append(merged, part...) // In protobuf, to concatenate is to merge.
		}
		occurrences = occurrences[size:]
	}
	return f.message.appendProto(dst, merged, b)
}

func (f *field) appendProtoList(dst, occurrences []byte, b bounds) (_ []byte, err error) {
	dst = append(dst, '[')
	for len(occurrences) > 0 {
		number, wireType, bits, size := nextField(occurrences)
		switch {
		case number != f.number:
		case wireType == f.wireType:
			if dst, err = f.appendProtoValue(dst, occurrences[:size], bits, b); err != nil {
				return nil, err
			}
			dst = append(dst, ',')
		case wireType == protowire.BytesType:
			for packed := tail(occurrences[:size], bits); len(packed) > 0 && len(dst) <= b.end; {
				bits, size := nextValue(packed, f.number, f.wireType)
				if size < 0 {
					return nil, errMalformed
				}
				dst, packed = append(f.appendNumber(dst, bits), ','), packed[size:]
			}
		}
		if len(dst) > b.end {
			return nil, ErrTooLarge
		}
		occurrences = occurrences[size:]
	}
	return closeWith(dst, ']'), nil
}

func (f *field) appendProtoMap(dst, occurrences []byte, b bounds) ([]byte, error) {
	appendPart := func(dst, entry []byte, part *field) ([]byte, error) {
		var slots [2]slot
		if err := f.message.locate(slots[:], entry); err != nil {
			return nil, err
		}
		s := slots[part.index]
		return part.appendProtoSingular(dst, entry[s.start:s.end], s.bits, b)
	}
	entries := map[string][]byte{}
	for len(occurrences) > 0 {
		number, wireType, length, size := nextField(occurrences)
		if number == f.number && wireType == protowire.BytesType {
			entry := tail(occurrences[:size], length)
			key, err := appendPart(nil, entry, f.message.fields[0])
			if err != nil {
				return nil, err
			}
			entries[mapKey(key)] = entry
		}
		occurrences = occurrences[size:]
	}
	return appendMap(dst, entries, b, func(dst, entry []byte) ([]byte, error) {
		return appendPart(dst, entry, f.message.fields[1])
	})
}

// appendProtoValue writes the value with which wire ends.
func (f *field) appendProtoValue(dst, wire []byte, bits uint64, b bounds) ([]byte, error) {
	switch f.kind {
	case protoreflect.StringKind:
		return appendString(dst, tail(wire, bits), b.end), nil
	case protoreflect.MessageKind:
		return f.message.appendProto(dst, tail(wire, bits), b)
	case protoreflect.BytesKind:
		return appendBytes(dst, tail(wire, bits)), nil
	default:
		return f.appendNumber(dst, bits), nil
	}
}

func tail(wire []byte, length uint64) []byte { return wire[len(wire)-int(length):] }

// nextField reads a tag and its value. The size is negative if they are malformed.
func nextField(wire []byte) (number protowire.Number, wireType protowire.Type, bits uint64, size int) {
	// Most fields are a one-byte tag and a one-byte number or length.
	if len(wire) >= 2 && wire[0]|wire[1] < 0x80 && wire[0] >= 1<<3 {
		number, wireType, bits = protowire.Number(wire[0]>>3), protowire.Type(wire[0]&7), uint64(wire[1])
		if wireType == protowire.VarintType {
			return number, wireType, bits, 2
		}
		if size = 2 + int(bits); wireType == protowire.BytesType && size <= len(wire) {
			return number, wireType, bits, size
		}
	}
	number, wireType, tagSize := protowire.ConsumeTag(wire)
	if tagSize < 0 || number > protowire.MaxValidNumber {
		return 0, 0, 0, -1
	}
	if bits, size = nextValue(wire[tagSize:], number, wireType); size < 0 {
		return 0, 0, 0, -1
	}
	return number, wireType, bits, tagSize + size
}

// nextValue reads a number, or the length of a length-delimited value.
func nextValue(wire []byte, number protowire.Number, wireType protowire.Type) (bits uint64, size int) {
	switch wireType {
	case protowire.VarintType:
		return protowire.ConsumeVarint(wire)
	case protowire.BytesType:
		data, size := protowire.ConsumeBytes(wire)
		return uint64(len(data)), size
	case protowire.Fixed32Type:
		bits, size := protowire.ConsumeFixed32(wire)
		return uint64(bits), size
	case protowire.Fixed64Type:
		return protowire.ConsumeFixed64(wire)
	default:
		return 0, protowire.ConsumeFieldValue(number, wireType, wire)
	}
}
