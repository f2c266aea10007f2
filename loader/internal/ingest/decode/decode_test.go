package decode

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	agent "skywalking.apache.org/repo/goapi/collect/language/agent/v3"
)

func TestPayloadSpelling(t *testing.T) {
	segment, log, _ := subjects(t)
	for _, c := range []struct {
		subject
		wire []byte
		want string
	}{
		{
			segment,
			slices.Concat(
				bytesField(4, []byte("a/b <é>\xff\xc3\n")),
				bytesField(3, varintField(9, 7), varintField(8, 1), varintField(3, 1<<53+1), varintField(2, -1)),
				bytesField(1, []byte("old")), bytesField(1, []byte("t"))),
			`{"traceId":"t","traceSegmentId":"","spans":[{"spanId":0,"parentSpanId":-1,"startTime":9007199254740993,` +
				`"endTime":0,"refs":[],"operationName":"","peer":"","spanType":"Exit","spanLayer":"7","componentId":0,` +
				`"isError":false,"tags":[],"logs":[],"skipAnalysis":false}],"service":"a/b <é>` + "\uFFFD\uFFFD" +
				`\n","serviceInstance":"","isSizeLimited":false}`,
		},
		{
			log,
			slices.Concat(bytesField(5, bytesField(2), bytesField(3, bytesField(1, []byte("{}")))), bytesField(5, bytesField(1, []byte("x")))),
			`{"timestamp":0,"service":"","serviceInstance":"","endpoint":"","body":{"type":"x","json":{"json":"{}"}},` +
				`"traceContext":null,"tags":null,"layer":""}`,
		},
	} {
		if got, err := c.AppendProto(nil, c.wire); string(got) != c.want {
			t.Errorf("got %s (%v)\nwant %s", got, err, c.want)
		}
	}
}

func (d *Decoder) appendJSON(dst, text []byte) ([]byte, error) {
	payload, _, err := d.AppendJSON(dst, text)
	return payload, err
}

func TestWhatIsNotUnderstoodIsRemarkedOn(t *testing.T) {
	segment, _, _ := subjects(t)
	for text, want := range map[string]string{
		`{"trace_id":"t","extra":null}`:              "",
		`{"spans":[{"isErr":true},{"isErr":false}]}`: `the unknown key "isErr" was left out`,
		`{"spans":[{"spanType":"Client"}]}`:          `the spanType "Client" is not in the protocol, and was kept as sent`,
		"{\"service\":\"caf\xe9\"}":                  "bytes that are not UTF-8 were replaced",
	} {
		if _, remark, err := segment.AppendJSON(nil, []byte(text)); err != nil || remark != want {
			t.Errorf("%s gives the remark %q (%v), want %q", text, remark, err, want)
		}
	}
}

func TestJSONSpellings(t *testing.T) {
	segment, _, kinds := subjects(t)
	for _, c := range []struct {
		subject
		text, want string
	}{
		{segment, "\uFEFF\r\n{ \"traceId\" : \"t\" }\r\n", `{"traceId":"t",`},
		{segment, `{"trace\u0049d":"\/\u00e9\ud83d\ude00\ud800"}`, `{"traceId":"/é😀` + "\uFFFD" + `",`},
		{segment, "{\"traceId\":\"\xff\"}", `{"traceId":"` + "\uFFFD" + `",`},
		{segment, `{"new":{"traceId":["}\"\\"]},"traceId":null,"traceSegmentId":"s"}`, `{"traceId":"","traceSegmentId":"s",`},
		{segment, `{"spans":[{"startTime":1.585984546967E12,"endTime":"9007199254740993.0"}]}`, `:1585984546967,"endTime":9007199254740993,`},
		{segment, `{"spans":[{"spanId":-0.0,"parentSpanId":"-1"}]}`, `"spanId":0,"parentSpanId":-1,`},
		{segment, `{"spans":[{"spanType":1,"spanLayer":"GenAI"}]}`, `"spanType":"Exit","spanLayer":"GenAI"`},
		{segment, `{"spans":[{"spanType":"1","spanLayer":7}]}`, `"spanType":"Exit","spanLayer":"7"`},
		{segment, `{"spans":[{"tags":[{"key":true,"value":200},null],"logs":{}}]}`, `"tags":[{"key":"true","value":"200"}],"logs":[]`},
		{kinds, `{"one_uint64":1.8446744073709551615e19}`, `"oneUint64":18446744073709551615,`},
		{segment, `{"trace_id":"t","TraceSegmentID":"s"}`, `{"traceId":"t","traceSegmentId":"s",`},
		{segment, `{"spans":[{"span_type":"EXIT","span_layer":"RPC_FRAMEWORK"}]}`, `"spanType":"Exit","spanLayer":"RPCFramework"`},
		{kinds, `{"colour":"VERT"}`, `"colour":"GREEN"`},
		{kinds, `{"manyBytes":["_w","/w=="]}`, `"manyBytes":["/w==","/w=="]`},
	} {
		if got, err := c.appendJSON(nil, []byte(c.text)); !strings.Contains(string(got), c.want) {
			t.Errorf("%s gives %s (%v), which lacks %s", c.text, got, err, c.want)
		}
	}
}

func TestBadRecordsAreExplainedAndLeaveNothing(t *testing.T) {
	segment, log, kinds := subjects(t)
	var deep []byte
	for range MaxDepth {
		deep = bytesField(1, deep)
	}
	for _, c := range []struct {
		appendPayload func(dst, record []byte) ([]byte, error)
		record, want  string
	}{
		{segment.AppendProto, "not a segment", "not protobuf"},
		{segment.AppendProto, "\x0a\x05abc", "cut short"},
		{segment.AppendProto, "\x00\x00", "not protobuf"},
		{segment.AppendProto, "\x0c", "not protobuf"},
		{segment.AppendProto, string(bytesField(3, bytesField(12, []byte{0x0a}))), "spans: tags: not protobuf"},
		{log.AppendProto, "\x2a\x02\x0a\x01\x2a\x01x", "body: not protobuf"},
		{kinds.AppendProto, string(bytesField(31, []byte{1, 2, 3})), "manyDouble: not protobuf"},
		{kinds.AppendProto, string(deep), "nest more than 64"},
		{kinds.appendJSON, strings.Repeat(`{"child":`, MaxDepth) + "{}" + strings.Repeat("}", MaxDepth), "nest more than 64"},
		{segment.appendJSON, "", "not JSON"},
		{segment.appendJSON, `{"traceId":"t"} {}`, "not JSON"},
		{segment.appendJSON, `[{}]`, "expected an object"},
		{segment.appendJSON, `{"spans":{"spanId":1}}`, "spans: expected an array"},
		{segment.appendJSON, `{"spans":1}`, "spans: expected an array"},
		{segment.appendJSON, `{"service":{}}`, "service: expected string"},
		{segment.appendJSON, `{"isSizeLimited":"yes"}`, "isSizeLimited: expected bool"},
		{segment.appendJSON, `{"spans":[{"spanId":2147483648}]}`, "spans: spanId: expected int32, found `2147483648`"},
		{segment.appendJSON, `{"spans":[{"startTime":1.5}]}`, "expected int64"},
		{segment.appendJSON, `{"spans":[{"startTime":1e99999999}]}`, "expected int64"},
		{log.appendJSON, `{"body":{"text":{},"yaml":{}}}`, "only one of text and yaml"},
	} {
		got, err := c.appendPayload([]byte("kept"), []byte(c.record))
		if err == nil || !strings.Contains(err.Error(), c.want) || string(got) != "kept" {
			t.Errorf("%q gives %q and error %v, want %q", c.record, got, err, c.want)
		}
	}
}

func TestSmallRecordCannotGiveHugePayload(t *testing.T) {
	segment, _, _ := subjects(t)
	dst := make([]byte, 0, MaxPayloadBytes+1<<10)
	for _, c := range []struct {
		name          string
		appendPayload func(dst, record []byte) ([]byte, error)
		record        []byte
	}{
		{"empty spans", segment.AppendProto, bytes.Repeat(bytesField(3), 2_000_000)},
		{"empty JSON spans", segment.appendJSON, []byte(`{"spans":[` + strings.Repeat("{},", 1_000_000) + `{}]}`)},
		{"control characters", segment.AppendProto, bytesField(1, make([]byte, MaxPayloadBytes/5))},
	} {
		got, err := c.appendPayload(dst, c.record)
		if !errors.Is(err, ErrTooLarge) || len(got) > 0 {
			t.Errorf("%s: %d bytes and error %v", c.name, len(got), err)
		}
		if dst[:cap(dst)][cap(dst)-1] != 0 {
			t.Fatalf("%s: the walk went on past the limit", c.name)
		}
	}
}

func TestNewExplainsBadDescriptorSets(t *testing.T) {
	source := filepath.Join(t.TempDir(), "Tracing.proto")
	must(t, os.WriteFile(source, []byte(`syntax = "proto3";`), 0o600))
	tracing := protodesc.ToFileDescriptorProto(new(agent.SegmentObject).ProtoReflect().Descriptor().ParentFile())
	for file, want := range map[string]string{
		source + ".missing":                "no such file",
		source:                             "is not a descriptor set",
		writeDescriptorSet(t, tracing):     "--include_imports",
		writeDescriptorSet(t, allKinds(t)): "has no message " + SegmentMessage,
	} {
		if _, err := New(SegmentMessage, file); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), file) {
			t.Errorf("error %v should name %s and say %q", err, file, want)
		}
	}
}

func TestAppendProtoDoesNotAllocate(t *testing.T) {
	segment, log, _ := subjects(t)
	segments, dst := capture(t), make([]byte, 0, 1<<20)
	line := slices.Concat(varintField(1, 1), bytesField(5, bytesField(2, bytesField(1, []byte("a\tb")))), bytesField(7, bytesField(1)))
	allocations := testing.AllocsPerRun(3, func() {
		for _, wire := range segments {
			_, err := segment.AppendProto(dst, wire)
			_, logErr := log.AppendProto(dst, line)
			if err != nil || logErr != nil {
				t.Fatal(err, logErr)
			}
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations for %d segments and logs", allocations, len(segments))
	}
}

func BenchmarkAppendProto(b *testing.B) {
	segment, _, _ := subjects(b)
	benchmark(b, capture(b), segment.AppendProto)
}

func BenchmarkProtojson(b *testing.B) {
	benchmark(b, capture(b), func(dst, wire []byte) ([]byte, error) {
		var segment agent.SegmentObject
		if err := proto.Unmarshal(wire, &segment); err != nil {
			return nil, err
		}
		return protojson.MarshalOptions{EmitUnpopulated: true}.MarshalAppend(dst, &segment)
	})
}

func BenchmarkAppendJSON(b *testing.B) {
	segment, _, _ := subjects(b)
	var texts [][]byte
	for _, wire := range capture(b) {
		text, err := segment.AppendProto(nil, wire)
		must(b, err)
		texts = append(texts, text)
	}
	benchmark(b, texts, segment.appendJSON)
}

// benchmark decodes the records in turn, so that one operation is one segment.
func benchmark(b *testing.B, records [][]byte, appendPayload func(dst, record []byte) ([]byte, error)) {
	b.ReportAllocs()
	b.SetBytes(int64(len(slices.Concat(records...)) / len(records)))
	dst := make([]byte, 0, 1<<20)
	for i := 0; b.Loop(); i++ {
		if _, err := appendPayload(dst, records[i%len(records)]); err != nil {
			b.Fatal(err)
		}
	}
}
