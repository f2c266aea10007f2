package sqltext

import "strings"

// Kind is what a CREATE statement makes.
type Kind string

// The kinds, as SQL spells them.
const (
	Table            Kind = "TABLE"
	View             Kind = "VIEW"
	MaterializedView Kind = "MATERIALIZED VIEW"
	Dictionary       Kind = "DICTIONARY"
	Function         Kind = "FUNCTION"
)

// Header is the opening of a CREATE statement. It is zero for any other.
type Header struct {
	Kind     Kind
	Database string
	Name     string
	Plain    bool // Without OR REPLACE and IF NOT EXISTS.

	end int // The first token after the name.
}

// Header reads the opening of a CREATE statement.
func (s Statement) Header() Header {
	if !s.at(0, "CREATE") {
		return Header{}
	}
	h := Header{Plain: true, end: 1}
	skip := func(phrase string) bool {
		if !s.at(h.end, phrase) {
			return false
		}
		h.end += len(strings.Fields(phrase))
		return true
	}
	replaces := skip("OR REPLACE")
	for _, kind := range []Kind{Table, View, MaterializedView, Dictionary, Function} {
		if h.Kind == "" && skip(string(kind)) {
			h.Kind = kind
		}
	}
	h.Plain = !skip("IF NOT EXISTS") && !replaces
	if s.at(h.end+1, ".") {
		h.Database = s.token(h.end).value
		h.end += 2
	}
	if h.Kind == "" || !s.token(h.end).isName() {
		return Header{}
	}
	h.Name = s.token(h.end).value
	h.end++
	return h
}

// OrReplace turns a plain CREATE into CREATE OR REPLACE.
func (s Statement) OrReplace() Statement { return s.splice(1, 1, "OR REPLACE") }

// Query returns the SELECT of a view, or the body of a function.
func (s Statement) Query() string {
	as := s.find(s.Header().end, "AS")
	end := len(s.tokens)
	if s.at(end-2, "COMMENT") && s.token(end-1).kind == literal {
		end -= 2
	}
	return s.between(as+1, end)
}

// Target returns the table that a materialized view writes to, if it names one.
func (s Statement) Target() (databaseName, table string) {
	h := s.Header()
	to := s.find(h.end, "TO", "AS")
	switch {
	case h.Kind != MaterializedView || !s.at(to, "TO"):
		return "", ""
	case s.at(to+2, "."):
		return s.token(to + 1).value, s.token(to + 3).value
	}
	return "", s.token(to + 1).value
}
