package input

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	whiteSpace    = " \t\r\n"
	byteOrderMark = '\uFEFF'
	// maxNesting bounds the brackets that are open in a record. A segment opens seven.
	maxNesting = 256
)

func asUTF8(content io.Reader) io.Reader {
	return transform.NewReader(content, unicode.BOMOverride(transform.Nop))
}

// looksLikeJSON says whether a file opens with a bracket and is text. The
// bracket alone could be the length of a record, but protobuf's tags are not text.
func looksLikeJSON(head []byte) bool {
	text, _ := io.ReadAll(asUTF8(bytes.NewReader(head))) // The head may end within a character.
	text = bytes.TrimLeft(text, whiteSpace)
	isControl := func(r rune) bool { return r < ' ' && r != '\t' && r != '\r' && r != '\n' }
	return len(text) > 0 && (text[0] == '{' || text[0] == '[') && !bytes.ContainsFunc(text, isControl)
}

// A position counts lines and characters from 1, as editors do.
type position struct{ line, column int }

func (p position) String() string { return fmt.Sprintf("line %d, column %d", p.line, p.column) }

func (p *position) advance(c byte) {
	if c == '\n' {
		p.line, p.column = p.line+1, 1
	} else if utf8.RuneStart(c) {
		p.column++
	}
}

// A jsonSplitter finds where objects begin and end, and leaves their insides to
// encoding/json, whose own Decoder would buffer an object of any size.
type jsonSplitter struct {
	reading
	at      position
	text    []byte
	compact bytes.Buffer
}

// What may come next, outside a record.
const (
	betweenValues = "a JSON object or array"
	arrayOpened   = "a JSON object or ']'"
	afterElement  = "',' or ']'"
	afterComma    = "a JSON object"
)

// splitJSON reads any sequence of objects and arrays of objects.
func splitJSON(r reading, yield func(Record) bool) error {
	r.content = bufio.NewReader(asUTF8(r.content))
	s := jsonSplitter{reading: r, at: position{1, 1}}
	for expected := betweenValues; ; {
		c, _, err := s.content.ReadRune()
		switch {
		case errors.Is(err, io.EOF) && expected == betweenValues:
			return nil
		case errors.Is(err, io.EOF):
			return fmt.Errorf("%s: expected %s, but the file ends", s.at, expected)
		case err != nil:
			return fmt.Errorf("%s: %w", s.at, err)
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
		case c == byteOrderMark: // Files that were joined keep their marks.
			continue
		case c == '[' && expected == betweenValues:
			expected = arrayOpened
		case c == ',' && expected == afterElement:
			expected = afterComma
		case c == ']' && (expected == arrayOpened || expected == afterElement):
			expected = betweenValues
		case c == '{' && expected != afterElement:
			if record, err := s.readObject(); err != nil || !yield(record) {
				return err
			}
			if expected != betweenValues {
				expected = afterElement
			}
			continue
		default:
			return fmt.Errorf("%s: expected %s, found %q", s.at, expected, c)
		}
		s.at.advance(byte(c))
	}
}

// readObject reads on from an opening brace to the one that matches it.
func (s *jsonSplitter) readObject() (Record, error) {
	start := s.at
	record := Record{JSON: true, Position: start.String(), Size: 1, Weight: 1}
	s.text = append(s.text[:0], '{')
	s.at.advance('{')
	for depth, arrays, quoted, escaped := 1, 0, false, false; depth > 0; record.Size++ {
		c, err := s.content.ReadByte()
		if errors.Is(err, io.EOF) {
			if err := s.syntaxError(start); err != nil {
				return Record{}, err
			}
			return Record{}, fmt.Errorf("%s: the file ends inside the object that begins at %s", s.at, start)
		}
		if err != nil {
			return Record{}, fmt.Errorf("%s: %w", s.at, err)
		}
		s.at.advance(c)
		if len(s.text) < s.maxRecordBytes {
			s.text = append(s.text, c)
		}
		if quoted || c > ' ' {
			record.Weight++
			_ = s.whole.WriteByte(c) // Flush reports any error.
		}
		switch {
		case escaped:
			escaped = false
		case c == '"':
			quoted = !quoted
		case quoted:
			escaped = c == '\\'
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == '[':
			arrays++
		case c == ']':
			arrays--
		}
		if depth+arrays > maxNesting {
			return Record{}, cmp.Or(s.syntaxError(start), fmt.Errorf("%s: brackets nest more than %d deep", s.at, maxNesting))
		}
	}
	if record.Size > int64(len(s.text)) {
		// A lost brace or quote also makes an object look large, by swallowing the next ones.
		record.Bytes = s.text[:min(headBytes, len(s.text))]
		return record, s.syntaxError(start)
	}
	s.compact.Reset()
	if err := json.Compact(&s.compact, s.text); err != nil {
		return Record{}, cmp.Or(s.syntaxError(start), fmt.Errorf("%s: broken JSON: %w", start, err))
	}
	record.Bytes, record.Size = s.compact.Bytes(), int64(s.compact.Len())
	return record, nil
}

// syntaxError locates the first mistake in what was kept of an object. Ending early is not one.
func (s *jsonSplitter) syntaxError(at position) error {
	var mistake *json.SyntaxError
	if !errors.As(json.NewDecoder(bytes.NewReader(s.text)).Decode(new(struct{})), &mistake) {
		return nil
	}
	for _, c := range s.text[:mistake.Offset-1] {
		at.advance(c)
	}
	return fmt.Errorf("%s: broken JSON: %w", at, mistake)
}
