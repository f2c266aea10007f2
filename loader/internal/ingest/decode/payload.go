package decode

import (
	"encoding/base64"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Both walks spell their values with the functions in this file, which is why
// protobuf and JSON give the same bytes.

// appendNumber writes a number, boolean or enum from its bits on the wire.
func (f *field) appendNumber(dst []byte, bits uint64) []byte {
	switch f.kind {
	case protoreflect.BoolKind:
		return strconv.AppendBool(dst, bits != 0)
	case protoreflect.EnumKind:
		if name, known := f.names[int32(bits)]; known {
			return append(dst, name...)
		}
		return append(strconv.AppendInt(append(dst, '"'), int64(int32(bits)), 10), '"')
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind:
		return strconv.AppendInt(dst, int64(int32(bits)), 10)
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
		return strconv.AppendInt(dst, int64(bits), 10)
	case protoreflect.Sint32Kind:
		return strconv.AppendInt(dst, protowire.DecodeZigZag(bits&math.MaxUint32), 10)
	case protoreflect.Sint64Kind:
		return strconv.AppendInt(dst, protowire.DecodeZigZag(bits), 10)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return strconv.AppendUint(dst, bits&math.MaxUint32, 10)
	case protoreflect.FloatKind:
		return appendFloat(dst, float64(math.Float32frombits(uint32(bits))), 32)
	case protoreflect.DoubleKind:
		return appendFloat(dst, math.Float64frombits(bits), 64)
	default:
		return strconv.AppendUint(dst, bits, 10)
	}
}

func appendFloat(dst []byte, value float64, size int) []byte {
	switch {
	case math.IsNaN(value):
		return append(dst, `"NaN"`...)
	case math.IsInf(value, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(value, -1):
		return append(dst, `"-Infinity"`...)
	}
	return strconv.AppendFloat(dst, value, 'g', -1, size)
}

func appendBytes(dst, data []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), data), '"')
}

// escapes holds the spelling of each ASCII character that cannot stand in a string.
var escapes = func() [utf8.RuneSelf]string {
	table := [utf8.RuneSelf]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}
	for c := range uint64(' ') {
		if table[c] == "" {
			table[c] = `\u00` + strconv.FormatUint(c>>4, 16) + strconv.FormatUint(c&15, 16)
		}
	}
	return table
}()

// appendString quotes text, with U+FFFD for each byte that is not UTF-8.
// Escapes can make it six times as long, so it gives up once dst is past end.
func appendString(dst, text []byte, end int) []byte {
	dst = append(dst, '"')
	copied := 0
	for i := 0; i < len(text); {
		// The last word overlaps the one before it.
		if len(text) >= 8 && isPlain(binary.LittleEndian.Uint64(text[min(i, len(text)-8):])) {
			i += 8
			continue
		}
		escape, size := "", 1
		if c := text[i]; c < utf8.RuneSelf {
			escape = escapes[c]
		} else if _, size = utf8.DecodeRune(text[i:]); size == 1 {
			escape = "\uFFFD"
		}
		if escape != "" {
			if dst = append(append(dst, text[copied:i]...), escape...); len(dst) > end {
				return dst
			}
			copied = i + 1
		}
		i += size
	}
	return append(append(dst, text[copied:]...), '"')
}

// isPlain tests eight bytes at once for being ASCII that needs no escape. Each
// term sets the top bit of some byte if one is a control, a quote or a backslash.
func isPlain(word uint64) bool {
	const each = 0x0101010101010101
	control, quote, backslash := word-each*' ', (word^each*'"')-each, (word^each*'\\')-each
	return (word|control|quote|backslash)&(each*0x80) == 0
}

// appendMap writes entries sorted by their quoted keys, since a map has no order of its own.
func appendMap(dst []byte, entries map[string][]byte, b bounds, appendValue func(dst, value []byte) ([]byte, error)) (_ []byte, err error) {
	dst = append(dst, '{')
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if len(dst) > b.end {
			return nil, ErrTooLarge
		}
		if dst, err = appendValue(append(append(dst, key...), ':'), entries[key]); err != nil {
			return nil, err
		}
		dst = append(dst, ',')
	}
	return closeWith(dst, '}'), nil
}

// mapKey quotes a key that is a number or a boolean.
func mapKey(value []byte) string {
	if value[0] == '"' {
		return string(value)
	}
	return `"` + string(value) + `"`
}

// closeWith ends an object or an array, each member of which was followed by a comma.
func closeWith(dst []byte, bracket byte) []byte {
	if last := len(dst) - 1; dst[last] == ',' {
		dst = dst[:last]
	}
	return append(dst, bracket)
}
