package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// AppendJSON appends the payload of one JSON message to dst. It takes what
// protobuf's JSON mapping allows and what agents really send, which protojson
// would refuse or drop. The remark says what it did not understand. On an error it returns dst at its old length.
func (d *Decoder) AppendJSON(dst, text []byte) (_ []byte, remark string, _ error) {
	if len(text) > MaxPayloadBytes {
		return dst, "", ErrTooLarge
	}
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	if !json.Valid(text) {
		return dst, "", fmt.Errorf("not JSON: %w", json.Unmarshal(text, new(struct{})))
	}
	b := boundsAfter(dst)
	b.remarks = new(remarks)
	if !utf8.Valid(text) {
		b.remarks.add("bytes that are not UTF-8 were replaced")
	}
	out, err := d.root.appendJSON(dst, bytes.TrimSpace(text), b)
	out, err = finish(dst, out, err)
	return out, strings.Join(*b.remarks, "; "), err
}

// remarks are the first few things that a walk did not understand.
type remarks []string

func (r *remarks) add(remark string) {
	if len(*r) < 5 && !slices.Contains(*r, remark) {
		*r = append(*r, remark)
	}
}

// ForeignKeys returns the keys of a JSON object, or of the head of one, if none is a field of the message.
func (d *Decoder) ForeignKeys(object []byte) (keys []string) {
	for name, rest := nextJSON(object[1:]); rest != nil; name, rest = nextJSON(rest) {
		if _, known := lookUp(d.root.byName, unquote(name)); known {
			return nil
		}
		keys = append(keys, string(unquote(name)))
		_, rest = nextJSON(rest)
	}
	return keys
}

func (m *message) appendJSON(dst, object []byte, b bounds) (_ []byte, err error) {
	if b.depth--; b.depth < 0 {
		return nil, errTooDeep
	}
	if object[0] != '{' {
		return nil, mismatch(object, "an object")
	}
	values := make([][]byte, len(m.fields))
	for name, rest := nextJSON(object[1:]); name != nil; name, rest = nextJSON(rest) {
		var value []byte
		value, rest = nextJSON(rest)
		switch f, known := lookUp(m.byName, unquote(name)); {
		case isNull(value):
		case known:
			values[f.index] = value
		default:
			b.remarks.add(fmt.Sprintf("the unknown key %.40q was left out", unquote(name)))
		}
	}
	dst = append(dst, '{')
	for i, f := range m.fields {
		if values[i] == nil {
			dst = append(dst, f.unset...)
			continue
		}
		for _, rival := range f.rivals {
			if values[rival] != nil {
				return nil, fmt.Errorf("only one of %s and %s may be set", f.name, m.fields[rival].name)
			}
		}
		dst = append(dst, f.label...)
		switch {
		case f.isList:
			dst, err = f.appendJSONList(dst, values[i], b)
		case f.isMap:
			dst, err = f.appendJSONMap(dst, values[i], b)
		default:
			dst, err = f.appendJSONValue(dst, values[i], b)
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

func (f *field) appendJSONList(dst, array []byte, b bounds) (_ []byte, err error) {
	// Lua has one type for arrays and objects, and writes an empty one as {}.
	if first, _ := nextJSON(array[1:]); array[0] != '[' && (array[0] != '{' || first != nil) {
		return nil, mismatch(array, "an array")
	}
	dst = append(dst, '[')
	for value, rest := nextJSON(array[1:]); value != nil; value, rest = nextJSON(rest) {
		if isNull(value) {
			continue
		}
		if dst, err = f.appendJSONValue(dst, value, b); err != nil {
			return nil, err
		}
		if dst = append(dst, ','); len(dst) > b.end {
			return nil, ErrTooLarge
		}
	}
	return closeWith(dst, ']'), nil
}

func (f *field) appendJSONMap(dst, object []byte, b bounds) ([]byte, error) {
	if object[0] != '{' {
		return nil, mismatch(object, "an object")
	}
	entries := map[string][]byte{}
	for name, rest := nextJSON(object[1:]); name != nil; name, rest = nextJSON(rest) {
		key, err := f.message.fields[0].appendJSONValue(nil, name, b)
		if err != nil {
			return nil, err
		}
		var value []byte
		if value, rest = nextJSON(rest); !isNull(value) {
			entries[mapKey(key)] = value
		}
	}
	return appendMap(dst, entries, b, func(dst, value []byte) ([]byte, error) {
		return f.message.fields[1].appendJSONValue(dst, value, b)
	})
}

func (f *field) appendJSONValue(dst, value []byte, b bounds) ([]byte, error) {
	if f.message != nil {
		return f.message.appendJSON(dst, value, b)
	}
	if value[0] == '{' || value[0] == '[' {
		return nil, mismatch(value, f.kind.String())
	}
	text := unquote(value)
	switch f.kind {
	case protoreflect.StringKind:
		return appendString(dst, text, b.end), nil
	case protoreflect.BytesKind:
		if data, err := base64.RawStdEncoding.DecodeString(plainBase64.Replace(string(text))); err == nil {
			return appendBytes(dst, data), nil
		}
		return nil, mismatch(value, "base64")
	}
	if bits, ok := f.parseNumber(string(text)); ok {
		return f.appendNumber(dst, bits), nil
	}
	if f.names != nil && value[0] == '"' { // A name from a newer protocol, which SQL may know.
		b.remarks.add(fmt.Sprintf("the %s %.40q is not in the protocol, and was kept as sent", f.name, text))
		return appendString(dst, text, b.end), nil
	}
	return nil, mismatch(value, f.kind.String())
}

// plainBase64 turns each of base64's four dialects into the standard one without padding.
var plainBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "")

// parseNumber gives the bits that a number, boolean or enum would have on the wire.
func (f *field) parseNumber(text string) (bits uint64, ok bool) {
	switch f.kind {
	case protoreflect.BoolKind:
		return protowire.EncodeBool(text == "true"), text == "true" || text == "false"
	case protoreflect.FloatKind:
		value, err := strconv.ParseFloat(text, 32)
		return uint64(math.Float32bits(float32(value))), err == nil
	case protoreflect.DoubleKind:
		value, err := strconv.ParseFloat(text, 64)
		return math.Float64bits(value), err == nil
	case protoreflect.EnumKind:
		if number, known := lookUp(f.numbers, []byte(text)); known {
			return uint64(number), true
		}
	}
	size := 32
	if strings.HasSuffix(f.kind.String(), "64") {
		size = 64
	}
	switch f.kind {
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind, protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		value, err := strconv.ParseUint(plainInteger(text), 10, size)
		return value, err == nil
	case protoreflect.Sint32Kind, protoreflect.Sint64Kind:
		value, err := strconv.ParseInt(plainInteger(text), 10, size)
		return protowire.EncodeZigZag(value), err == nil
	default:
		value, err := strconv.ParseInt(plainInteger(text), 10, size)
		return uint64(value), err == nil
	}
}

// plainInteger spells out a whole number such as 1.5e3, and leaves other text
// alone. A float64 would round the large ones.
func plainInteger(text string) string {
	if !strings.ContainsAny(text, ".eE") || len(text) > 64 {
		return text
	}
	value, _, err := big.ParseFloat(text, 10, 256, big.ToZero)
	if err != nil || !value.IsInt() || value.MantExp(nil) > 64 {
		return text
	}
	return value.Text('f', 0)
}

// nextJSON cuts the next name or value from inside an object or array of valid
// JSON, and gives nil at its end. A parsed tree would take many times the memory.
func nextJSON(text []byte) (value, rest []byte) {
	text = bytes.TrimLeft(text, " \t\r\n,:")
	if len(text) == 0 || text[0] == '}' || text[0] == ']' {
		return nil, nil
	}
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			depth++
		case depth > 0 && (c == '}' || c == ']'):
			depth--
		case depth == 0 && (c <= ' ' || c == ',' || c == ':' || c == '}' || c == ']'):
			return text[:i], text[i:]
		}
	}
	return text, nil
}

// unquote gives the text of a valid string, number or boolean.
func unquote(value []byte) []byte {
	if value[0] != '"' {
		return value
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	var text string
	_ = json.Unmarshal(value, &text) // A valid string cannot fail.
	return []byte(text)
}

func isNull(value []byte) bool { return value[0] == 'n' }

// mismatch shows only the start of a value, on one line, since errors are stored and logged.
func mismatch(value []byte, want string) error {
	return fmt.Errorf("expected %s, found %#.40q", want, value)
}
