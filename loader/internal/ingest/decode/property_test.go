package decode

import (
	"bytes"
	"encoding/json"
	"flag"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"pgregory.net/rapid"
)

// TestMain seeds the property tests. The same flags on the command line win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestGeneratedMessagesAgreeWithProtojson(t *testing.T) {
	segment, log, kinds := subjects(t)
	for _, s := range []subject{segment, log, kinds} {
		t.Run(string(s.descriptor.Name()), rapid.MakeCheck(func(t *rapid.T) {
			s.agreesWithProtojson(t, drawMessage(t, s.descriptor, 3))
		}))
	}
}

func TestCaptureAgreesWithProtojson(t *testing.T) {
	segment, _, _ := subjects(t)
	for _, wire := range capture(t) {
		segment.agreesWithProtojson(t, wire)
	}
}

// agreesWithProtojson checks the payload against protojson's output, and that
// protojson's other spellings, and the payload itself, give the same bytes.
func (s subject) agreesWithProtojson(t failer, wire []byte) {
	message := dynamicpb.NewMessage(s.descriptor)
	must(t, proto.Unmarshal(wire, message))
	payload, err := s.AppendProto(nil, wire)
	must(t, err)

	full, err := protojson.MarshalOptions{EmitUnpopulated: true}.Marshal(message)
	must(t, err)
	if diff := cmp.Diff(respell(s.descriptor, parse(t, full)), parse(t, payload)); diff != "" {
		t.Fatalf("payload of %x (-protojson +ours):\n%s", wire, diff)
	}

	terse, err := protojson.MarshalOptions{UseProtoNames: true, UseEnumNumbers: true, Multiline: true}.Marshal(message)
	must(t, err)
	for _, text := range [][]byte{full, terse, payload} {
		again, err := s.appendJSON(nil, text)
		must(t, err)
		if !bytes.Equal(again, payload) {
			t.Fatalf("JSON %s\ngives %s\n want %s", text, again, payload)
		}
	}
}

func parse(t failer, text []byte) (object map[string]any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	must(t, decoder.Decode(&object))
	return object
}

// respell changes protojson's output wherever the payload means to differ.
func respell(descriptor protoreflect.MessageDescriptor, object map[string]any) map[string]any {
	for i := range descriptor.Fields().Len() {
		f := descriptor.Fields().Get(i)
		if value, present := object[f.JSONName()]; present || f.HasOptionalKeyword() {
			object[f.JSONName()] = respellValue(f, value)
		}
	}
	return object
}

func respellValue(f protoreflect.FieldDescriptor, value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = respellValue(f, value[i])
		}
	case map[string]any:
		if !f.IsMap() {
			return respell(f.Message(), value)
		}
		for key := range value {
			value[key] = respellValue(f.MapValue(), value[key])
		}
	case string:
		if strings.HasSuffix(f.Kind().String(), "64") {
			return json.Number(value)
		}
	case json.Number:
		if f.Kind() == protoreflect.EnumKind {
			return value.String()
		}
		if f.Kind() == protoreflect.FloatKind || f.Kind() == protoreflect.DoubleKind {
			number, _ := value.Float64()
			return json.Number(strconv.FormatFloat(number, 'g', -1, 64))
		}
	}
	return value
}

// drawMessage writes fields in any order and any number of times, among
// unknown ones and ones of the wrong wire type.
func drawMessage(t *rapid.T, descriptor protoreflect.MessageDescriptor, depth int) (wire []byte) {
	if depth < 0 {
		return nil
	}
	for range rapid.IntRange(0, 10).Draw(t, "fields") {
		f := descriptor.Fields().Get(rapid.IntRange(0, descriptor.Fields().Len()-1).Draw(t, "field"))
		switch oddity := rapid.IntRange(0, 9).Draw(t, "oddity"); {
		case oddity == 9:
			number := protowire.Number(rapid.IntRange(6000, int(protowire.MaxValidNumber)).Draw(t, "unknown"))
			wire = append(wire, bytesField(number, rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))...)
		case oddity == 8 && !descriptor.IsMapEntry():
			wire = protowire.AppendTag(wire, f.Number(), protowire.StartGroupType)
			wire = protowire.AppendTag(append(wire, varintField(1, 1)...), f.Number(), protowire.EndGroupType)
		case oddity == 7 && !descriptor.IsMapEntry():
			wire = append(wire, varintField(f.Number(), 1)...)
		case f.Message() != nil:
			wire = append(wire, bytesField(f.Number(), drawMessage(t, f.Message(), depth-1))...)
		default:
			wireType, value := drawScalar(t, f.Kind())
			if f.IsList() && wireType != protowire.BytesType && oddity%2 == 0 {
				_, second := drawScalar(t, f.Kind())
				wire = append(wire, bytesField(f.Number(), value, second)...)
			} else {
				wire = append(protowire.AppendTag(wire, f.Number(), wireType), value...)
			}
		}
	}
	return wire
}

func drawScalar(t *rapid.T, kind protoreflect.Kind) (protowire.Type, []byte) {
	floats := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}))
	switch kind {
	case protoreflect.StringKind:
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-c/"\\\n]{0,20}`)).Draw(t, "text")
		return protowire.BytesType, protowire.AppendString(nil, text)
	case protoreflect.BytesKind:
		return protowire.BytesType, protowire.AppendBytes(nil, rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
	case protoreflect.FloatKind:
		return protowire.Fixed32Type, protowire.AppendFixed32(nil, math.Float32bits(float32(floats.Draw(t, "float"))))
	case protoreflect.DoubleKind:
		return protowire.Fixed64Type, protowire.AppendFixed64(nil, math.Float64bits(floats.Draw(t, "double")))
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type, protowire.AppendFixed32(nil, uint32(rapid.Int32().Draw(t, "number")))
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type, protowire.AppendFixed64(nil, uint64(rapid.Int64().Draw(t, "number")))
	default:
		return protowire.VarintType, protowire.AppendVarint(nil, uint64(rapid.Int64().Draw(t, "number")))
	}
}

// The fast path takes eight bytes at a time, so each byte is tried in each place.
func TestEveryByteIsEscapedInEveryPlace(t *testing.T) {
	for c := range 256 {
		for place := range 17 {
			text := []byte("abcdefghijklmnopq")
			text[place] = byte(c)
			quoted := appendString(nil, text, MaxPayloadBytes)
			var got string
			must(t, json.Unmarshal(quoted, &got))
			if got != string(bytes.Runes(text)) || !utf8.Valid(quoted) {
				t.Fatalf("%q became %q", text, quoted)
			}
		}
	}
}

// FuzzDecoder feeds any bytes to both walks. What they accept must be valid
// JSON in valid UTF-8, and must come out of the JSON walk unchanged.
func FuzzDecoder(f *testing.F) {
	segment, log, kinds := subjects(f)
	for _, wire := range capture(f)[:5] {
		payload, err := segment.AppendProto(nil, wire)
		must(f, err)
		f.Add(wire)
		f.Add(payload)
	}
	f.Add(bytesField(6, varintField(1, 3), bytesField(2, bytesField(2, []byte("\xff")))))
	f.Add([]byte(`{"counts":{"a":"1e3"},"children":{"-1":{}},"manyBytes":["_w"],"oneFloat":"NaN","body":{"text":{"text":1}}}`))
	f.Fuzz(func(t *testing.T, record []byte) {
		for _, s := range []subject{segment, log, kinds} {
			for _, appendPayload := range []func(dst, record []byte) ([]byte, error){s.AppendProto, s.appendJSON} {
				out, err := appendPayload([]byte("before,"), record)
				payload, kept := bytes.CutPrefix(out, []byte("before,"))
				if !kept || err != nil && len(payload) > 0 {
					t.Fatalf("dst became %q, with error %v", out, err)
				}
				if err != nil {
					continue
				}
				if !json.Valid(payload) || !utf8.Valid(payload) {
					t.Fatalf("invalid payload %q", payload)
				}
				if again, err := s.appendJSON(nil, payload); !bytes.Equal(again, payload) {
					t.Fatalf("payload %s\n  became %s (%v)", payload, again, err)
				}
			}
		}
	})
}
