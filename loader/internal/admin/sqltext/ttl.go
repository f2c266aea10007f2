package sqltext

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Retention is a TTL rule that deletes rows.
type Retention struct {
	From string        // The time of a row. For a rule that is not of the form TIME + INTERVAL, its whole text.
	For  time.Duration // 0 for such a rule.
}

// retentionRule takes an interval as people write it, and as the server gives it back.
var retentionRule = regexp.MustCompile(`(?is)^(.+?)\s*\+\s*(?:INTERVAL\s+'?(\d+)'?\s*([a-z]+?)S?'?|toInterval([a-z]+)\s*\(\s*(\d+)\s*\))(?:\s+DELETE)?$`)

// Retentions reads the text after the keyword TTL. Rules that only move or recompress rows are left out.
func Retentions(ttl string) (rules []Retention) {
	for _, rule := range List(ttl) {
		if Of(rule).Has("TO VOLUME", "TO DISK", "RECOMPRESS") {
			continue
		}
		match := retentionRule.FindStringSubmatch(rule)
		if match == nil {
			rules = append(rules, Retention{From: rule})
			continue
		}
		count, _ := strconv.Atoi(match[2] + match[5])
		seconds := min(count, 1<<30) * unitSeconds[strings.ToUpper(match[3]+match[4])]
		rules = append(rules, Retention{match[1], time.Duration(min(seconds, 1<<33)) * time.Second})
	}
	return rules
}

// precision matches what changes the type of a time, and not the time.
var precision = regexp.MustCompile(`^toDateTime(?:64)?\((\w+)(?:,[^()]*)?\)$`)

// outlasts reports whether a rule keeps every row that another keeps.
func (r Retention) outlasts(other Retention) bool {
	rowTime := func(rule Retention) string { return precision.ReplaceAllString(Of(rule.From).compact(), "$1") }
	return rowTime(r) == rowTime(other) && r.For >= other.For && (r.For == 0) == (other.For == 0)
}
