// Package decode turns a record, in protobuf or JSON, into the payload that
// lands in ClickHouse. It follows a descriptor and knows no field by name.
//
// A message has one payload however it was sent: compact JSON with every field
// in declaration order, bare 64-bit integers and enums as names. An unset
// message is null, and only the set member of a oneof appears.
package decode

import (
	"fmt"
	"os"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	_ "skywalking.apache.org/repo/goapi/collect/language/agent/v3" // Registers all but LogMessage.
	_ "skywalking.apache.org/repo/goapi/collect/logging/v3"        // Registers LogMessage.
)

// The messages that SkyWalking writes to Kafka.
const (
	SegmentMessage = "skywalking.v3.SegmentObject"
	LogMessage     = "skywalking.v3.LogData"
	JVMMessage     = "skywalking.v3.JVMMetricCollection"
	MeterMessage   = "skywalking.v3.MeterDataCollection"
)

const (
	// MaxPayloadBytes bounds one payload. Two bytes of protobuf can stand for
	// hundreds of JSON, so a limit on the record alone would not bound memory.
	MaxPayloadBytes = 128 << 20
	// MaxDepth bounds how far messages nest. A segment nests four deep.
	MaxDepth = 64
)

// ErrTooLarge reports a record or a payload above MaxPayloadBytes.
var ErrTooLarge = fmt.Errorf("the payload would exceed %d MiB", MaxPayloadBytes>>20)

var errTooDeep = fmt.Errorf("messages nest more than %d deep", MaxDepth)

// A Decoder decodes one type of message. It is safe for concurrent use.
type Decoder struct{ root *message }

// New compiles a decoder for the named message. Its descriptor comes from a
// FileDescriptorSet, or from the built-in protocol if the file name is empty.
func New(message, descriptorSetFile string) (*Decoder, error) {
	files, source := protoregistry.GlobalFiles, "the built-in protocol"
	if descriptorSetFile != "" {
		var err error
		if files, err = readDescriptorSet(descriptorSetFile); err != nil {
			return nil, err
		}
		source = "descriptor set " + descriptorSetFile
	}
	found, err := files.FindDescriptorByName(protoreflect.FullName(message))
	descriptor, isMessage := found.(protoreflect.MessageDescriptor)
	if err != nil || !isMessage {
		return nil, fmt.Errorf("%s has no message %s", source, message)
	}
	root, err := plans{}.compile(descriptor)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return &Decoder{root: root}, nil
}

func readDescriptorSet(path string) (*protoregistry.Files, error) {
	const fix = "write it with protoc --include_imports --descriptor_set_out=FILE"
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read descriptor set: %w", err)
	}
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(content, &set); err != nil {
		return nil, fmt.Errorf("%s is not a descriptor set (%w): %s", path, err, fix)
	}
	files, err := protodesc.NewFiles(&set)
	if err != nil {
		return nil, fmt.Errorf("descriptor set %s is incomplete (%w): %s", path, err, fix)
	}
	return files, nil
}

// bounds is what is left of the limits at some point of a walk.
type bounds struct {
	end   int // The output may not grow past this length.
	depth int // Messages may nest this much further.
	// remarks is set in a walk of JSON.
	remarks *remarks
}

func boundsAfter(dst []byte) bounds { return bounds{end: len(dst) + MaxPayloadBytes, depth: MaxDepth} }

// finish takes back a payload that failed or ended past the limit.
func finish(dst, out []byte, err error) ([]byte, error) {
	if err != nil {
		return dst, err
	}
	if len(out)-len(dst) > MaxPayloadBytes {
		return dst, ErrTooLarge
	}
	return out, nil
}
