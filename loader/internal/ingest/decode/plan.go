package decode

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A message is a descriptor compiled into what the walks need, since asking
// the descriptor for each record would cost more than the walk.
type message struct {
	fields   []*field   // In declaration order.
	low      [64]*field // The start of byNumber, without the cost of a map.
	byNumber map[protowire.Number]*field
	byName   map[string]*field // Both camelCase and as declared.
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
	rivals   []int    // The other members of its oneof.
	message  *message // For a map, its entry: a key and a value.
	enum     protoreflect.EnumValueDescriptors
	names    map[int32]string // The enum's names, quoted.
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
		f.enum, f.names = declared.Enum().Values(), map[int32]string{}
		for i := f.enum.Len() - 1; i >= 0; i-- { // Backwards, so that the first of two aliases wins.
			f.names[int32(f.enum.Get(i).Number())] = `"` + string(f.enum.Get(i).Name()) + `"`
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
