package lineage

import (
	"fmt"
	"strings"

	"skyhouse/loader/internal/common/terminal"
)

// Text gives the lineage as two indented trees.
func (l *Lineage) Text() string {
	lines := []string{l.Of.String()}
	section := func(title string, body []string) {
		if len(body) > 0 {
			lines = append(lines, "", title)
		}
		for _, line := range body {
			lines = append(lines, "  "+line)
		}
	}
	section("Columns", l.columnLines())
	section("Rows filtered on", l.Filters)
	section("JSON fields", l.JSONFields)
	section("Comes from", orElse(l.treeLines(l.Upstream), "no view: it is written by inserts"))
	section("Goes to", orElse(l.treeLines(l.Downstream), "no view"))
	for i, line := range lines {
		lines[i] = terminal.Printable(line)
	}
	return strings.Join(lines, "\n") + "\n"
}

func orElse(lines []string, instead string) []string {
	if len(lines) == 0 {
		return []string{instead}
	}
	return lines
}

func (l *Lineage) columnLines() []string {
	nameWidth, roleWidth := 0, 0
	for _, column := range l.Columns {
		nameWidth, roleWidth = max(nameWidth, len(column.Name)), max(roleWidth, len(strings.Join(column.Roles, ", ")))
	}
	var lines []string
	for _, column := range l.Columns {
		lines = append(lines, fmt.Sprintf("%-*s  %-*s  from %s", nameWidth, column.Name, roleWidth, strings.Join(column.Roles, ", "), strings.Join(column.From, ", ")))
	}
	return lines
}

func (l *Lineage) treeLines(steps []*Step) []string {
	var lines []string
	for _, step := range steps {
		line := l.name(step.Field)
		if how := step.how(); how != "" {
			line += "  [" + how + "]"
		}
		if step.Repeated {
			line += "  (as above)"
		}
		lines = append(lines, line)
		for _, deeper := range l.treeLines(step.Next) {
			lines = append(lines, "  "+deeper)
		}
	}
	return lines
}

func (l *Lineage) name(field Field) string {
	if l.Of.Column == "" {
		return field.String()
	}
	return field.label()
}

func (s *Step) how() string {
	switch {
	case s.Via == "":
		return s.Role
	case s.Role == "":
		return "via " + s.Via
	}
	return s.Role + ", via " + s.Via
}
