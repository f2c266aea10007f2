package decode

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	agent "skywalking.apache.org/repo/goapi/collect/language/agent/v3"
	logging "skywalking.apache.org/repo/goapi/collect/logging/v3"
)

// A subject is a decoder, with the descriptor that protobuf-go needs to check it.
type subject struct {
	*Decoder
	descriptor protoreflect.MessageDescriptor
}

func subjects(t testing.TB) (segment, log, kinds subject) {
	t.Helper()
	file := allKinds(t)
	descriptor, err := protodesc.NewFile(file, nil)
	must(t, err)
	compile := func(descriptor protoreflect.MessageDescriptor, name, file string) subject {
		decoder, err := New(name, file)
		must(t, err)
		return subject{decoder, descriptor}
	}
	return compile(new(agent.SegmentObject).ProtoReflect().Descriptor(), SegmentMessage, ""),
		compile(new(logging.LogData).ProtoReflect().Descriptor(), LogMessage, ""),
		compile(descriptor.Messages().Get(0), "test.Kinds", writeDescriptorSet(t, file))
}

// allKinds describes a message with every kind of field, declared out of numeric order.
func allKinds(t testing.TB) *descriptorpb.FileDescriptorProto {
	t.Helper()
	file := new(descriptorpb.FileDescriptorProto)
	must(t, prototext.Unmarshal([]byte(`
		name: "kinds.proto" package: "test" syntax: "proto3"
		enum_type { name: "Colour" options { allow_alias: true }
			value { name: "RED" number: 0 } value { name: "GREEN" number: 1 }
			value { name: "VERT" number: 1 } value { name: "BLACK" number: -1 } }
		message_type { name: "Kinds"
			field { name: "colour" number: 5000 type: TYPE_ENUM type_name: ".test.Colour" }
			field { name: "colours" number: 70 type: TYPE_ENUM type_name: ".test.Colour" label: LABEL_REPEATED }
			field { name: "child" number: 1 type: TYPE_MESSAGE type_name: ".test.Kinds" }
			field { name: "either_text" number: 2 type: TYPE_STRING oneof_index: 0 }
			field { name: "either_child" number: 3 type: TYPE_MESSAGE type_name: ".test.Kinds" oneof_index: 0 }
			field { name: "maybe" number: 4 type: TYPE_INT32 oneof_index: 1 proto3_optional: true }
			field { name: "counts" number: 5 type: TYPE_MESSAGE type_name: ".test.Kinds.CountsEntry" label: LABEL_REPEATED }
			field { name: "children" number: 6 type: TYPE_MESSAGE type_name: ".test.Kinds.ChildrenEntry" label: LABEL_REPEATED }
			oneof_decl { name: "either" } oneof_decl { name: "_maybe" }
			nested_type { name: "CountsEntry" options { map_entry: true }
				field { name: "key" number: 1 type: TYPE_STRING } field { name: "value" number: 2 type: TYPE_INT64 } }
			nested_type { name: "ChildrenEntry" options { map_entry: true }
				field { name: "key" number: 1 type: TYPE_SINT32 }
				field { name: "value" number: 2 type: TYPE_MESSAGE type_name: ".test.Kinds" } } }`), file))
	kinds := file.MessageType[0]
	for _, scalar := range strings.Fields("double float int64 uint64 int32 fixed64 fixed32 bool string bytes uint32 sfixed32 sfixed64 sint32 sint64") {
		kind := descriptorpb.FieldDescriptorProto_Type(descriptorpb.FieldDescriptorProto_Type_value["TYPE_"+strings.ToUpper(scalar)])
		kinds.Field = append(kinds.Field,
			&descriptorpb.FieldDescriptorProto{Name: new("one_" + scalar), Number: new(10 + int32(kind)), Type: &kind},
			&descriptorpb.FieldDescriptorProto{
				Name: new("many_" + scalar), Number: new(30 + int32(kind)), Type: &kind,
				Label: descriptorpb.FieldDescriptorProto_LABEL_REPEATED.Enum(),
			})
	}
	return file
}

func writeDescriptorSet(t testing.TB, files ...*descriptorpb.FileDescriptorProto) string {
	t.Helper()
	content, err := proto.Marshal(&descriptorpb.FileDescriptorSet{File: files})
	must(t, err)
	path := filepath.Join(t.TempDir(), "protocol.binpb")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

// capture gives the segments that real agents sent.
func capture(t testing.TB) (segments [][]byte) {
	t.Helper()
	file, err := os.Open("../../../../tests/testdata/capture/shop.segments.pb.gz")
	must(t, err)
	defer func() { must(t, file.Close()) }()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	content, err := io.ReadAll(unzipped)
	must(t, err)
	for len(content) > 0 {
		segment, size := protowire.ConsumeBytes(content)
		must(t, protowire.ParseError(size))
		segments, content = append(segments, segment), content[size:]
	}
	if len(segments) == 0 {
		t.Fatal("the capture is empty")
	}
	return segments
}

func bytesField(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func varintField(number protowire.Number, value int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(value))
}

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
