package sqltext

import (
	"regexp"
	"strings"

	"skyhouse/loader/internal/common/database"
)

// sinceComment holds SQL that only newer servers accept, as in /* since 26.5: SETTINGS a = 1 */.
var sinceComment = regexp.MustCompile(`(?s)/\* since (\d+\.\d+):(.*?)\*/`)

// For uncomments the SQL that is meant for a release.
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
	return Of(out.String())
}
