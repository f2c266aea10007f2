package sqltext

import (
	"regexp"
	"strings"

	"skyhouse/loader/internal/common/database"
)

// sinceComment holds SQL that only newer servers accept, as in /* since 26.5: SETTINGS a = 1 */.
var sinceComment = regexp.MustCompile(`(?s)/\* since (\d+\.\d+):(.*?)\*/`)

// For uncomments the SQL that is meant for a release, and writes a view so that the release can read it.
func (s Statement) For(release database.Release) Statement {
	uncomment := func(comment string) string {
		if match := sinceComment.FindStringSubmatch(comment); release >= database.ReleaseOf(match[1]) {
			return match[2]
		}
		return comment
	}
	var out strings.Builder
	done := 0
	for _, t := range s.tokens {
		out.WriteString(sinceComment.ReplaceAllStringFunc(s.text[done:t.start], uncomment) + s.text[t.start:t.end])
		done = t.end
	}
	if s = Of(out.String()); release.TakesCommentForAlias() {
		return s.withQueryInBrackets()
	}
	return s
}

func (s Statement) withQueryInBrackets() Statement {
	end := len(s.tokens) - 2
	if kind := s.Header().Kind; kind != View && kind != MaterializedView || !s.at(end, "COMMENT") {
		return s
	}
	return s.splice(s.find(s.Header().end, "AS")+1, end, "("+s.Query()+")")
}
