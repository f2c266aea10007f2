package health

import (
	"fmt"
	"slices"
	"strings"
)

// IsBlind reports whether a finding is about the check itself, whose silence then proves nothing.
func (results Results) IsBlind(view string) bool {
	return slices.ContainsFunc(results.Findings(), func(f Finding) bool { return f.Table == view })
}

// Causes returns one finding for each cause, which names the other days and tables that it reaches.
func (results Results) Causes() (causes []Finding) {
	all := results.Findings()
	var groups [][]Finding
	for _, f := range all {
		root := rootOf(f, all)
		at := slices.IndexFunc(groups, func(group []Finding) bool { return root.Cause != "" && group[0].Cause == root.Cause })
		if at < 0 {
			at, groups = len(groups), append(groups, []Finding{root})
		}
		groups[at] = append(groups[at], f)
	}
	for _, group := range groups {
		causes = append(causes, summarize(group))
	}
	return causes
}

// rootOf follows a finding to the one that explains it. A DBA's checks may explain each other, so the steps are counted.
func rootOf(f Finding, all []Finding) Finding {
	for range all {
		at := slices.IndexFunc(all, func(other Finding) bool {
			return other.Day == f.Day && other.Cause != "" && (other.Table == f.Source || other.Table == f.Table && other.IsOwed)
		})
		if at < 0 || f.IsOwed || f.Cause == "" {
			break
		}
		f = all[at]
	}
	return f
}

func summarize(group []Finding) Finding {
	first := group[0]
	var others []string
	for _, field := range []func(Finding) string{func(f Finding) string { return f.Day }, func(f Finding) string { return f.Table }} {
		for _, f := range group {
			if value := field(f); value != field(first) && !slices.Contains(others, value) {
				others = append(others, value)
			}
		}
	}
	if len(others) > 0 {
		first.Text += fmt.Sprintf(" (also %s)", strings.Join(others, ", "))
	}
	return first
}
