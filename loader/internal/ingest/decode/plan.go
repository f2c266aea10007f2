package decode

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A message is a descriptor compiled into what the walks need, since asking
// the descriptor for each record would cost more than the walk.
type message struct {
	fields   []*field   // In declaration order.
	low      [64]*field // The start of byNumber, without the cost of a map.
	byNumber map[protowire.Number]*field
	byName   map[string]*field // In camelCase, as declared, and loosely.
}

type field struct {
	index    int
	number   protowire.Number
	name     string
	label    string // `"name":`
	unset    string // The label, the value and a comma for an absent field. Empty in a oneof.
	kind     protoreflect.Kind
	wireType protowire.Type
	isList   bool
	isMap    bool
	rivals   []int            // The other members of its oneof.
	message  *message         // For a map, its entry: a key and a value.
	numbers  map[string]int32 // The enum's numbers, by their names as declared and loosely.
	names    map[int32]string // The enum's names, quoted.
}

// loosely makes one name of traceId, trace_id and TraceID.
func loosely(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// lookUp finds a field or an enum's number by its name in any style.
func lookUp[T any](byName map[string]T, name []byte) (T, bool) {
	found, ok := byName[string(name)]
	if !ok {
		found, ok = byName[loosely(string(name))]
	}
	return found, ok
}

// plans remembers compiled messages, because a message may contain itself.
type plans map[protoreflect.FullName]*message

func (p plans) compile(descriptor protoreflect.MessageDescriptor) (*message, error) {
	if m := p[descriptor.FullName()]; m != nil {
		return m, nil
	}
	m := &message{byNumber: map[protowire.Number]*field{}, byName: map[string]*field{}}
	p[descriptor.FullName()] = m
	for i := range descriptor.Fields().Len() {
		declared := descriptor.Fields().Get(i)
		f, err := p.compileField(declared)
		if err != nil {
			return nil, err
		}
		m.fields = append(m.fields, f)
		m.byNumber[f.number], m.byName[f.name], m.byName[string(declared.Name())] = f, f, f
		if loose := loosely(f.name); m.byName[loose] == nil {
			m.byName[loose] = f
		}
		if int(f.number) < len(m.low) {
			m.low[f.number] = f
		}
	}
	return m, nil
}

func (p plans) compileField(declared protoreflect.FieldDescriptor) (f *field, err error) {
	f = &field{
		index: declared.Index(), number: declared.Number(), name: declared.JSONName(),
		kind: declared.Kind(), isList: declared.IsList(), isMap: declared.IsMap(),
	}
	f.label = string(appendString(nil, []byte(f.name), MaxPayloadBytes)) + ":"

	switch f.kind {
	case protoreflect.GroupKind:
		return nil, fmt.Errorf("%s is a group, which is not supported: declare it as a message", declared.FullName())
	case protoreflect.MessageKind:
		f.wireType = protowire.BytesType
		f.message, err = p.compile(declared.Message())
	case protoreflect.StringKind, protoreflect.BytesKind:
		f.wireType = protowire.BytesType
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind, protoreflect.FloatKind:
		f.wireType = protowire.Fixed32Type
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind:
		f.wireType = protowire.Fixed64Type
	case protoreflect.EnumKind:
		f.numbers, f.names = map[string]int32{}, map[int32]string{}
		values := declared.Enum().Values()
		for i := values.Len() - 1; i >= 0; i-- { // Backwards, so that the first of two aliases wins.
			name, number := string(values.Get(i).Name()), int32(values.Get(i).Number())
			f.names[number], f.numbers[name], f.numbers[loosely(name)] = `"`+name+`"`, number, number
		}
	default:
		f.wireType = protowire.VarintType
	}

	switch oneof := declared.ContainingOneof(); {
	case oneof != nil && !oneof.IsSynthetic():
		for i := range oneof.Fields().Len() {
			if rival := oneof.Fields().Get(i).Index(); rival != f.index {
				f.rivals = append(f.rivals, rival)
			}
		}
	case f.isList:
		f.unset = f.label + "[],"
	case f.isMap:
		f.unset = f.label + "{},"
	case declared.HasPresence():
		f.unset = f.label + "null,"
	case f.wireType == protowire.BytesType:
		f.unset = f.label + `"",`
	default:
		f.unset = f.label + string(f.appendNumber(nil, 0)) + ","
	}
	return f, err
}
