package plan

import (
	"regexp"
	"slices"
	"strconv"
)

var (
	// releaseNumber matches 26.7.2.1, v1.2.0 and what git describe makes of a later commit, v1.2.0-3-gabc.
	releaseNumber = regexp.MustCompile(`^v?(\d+)\.(\d+)(?:\.(\d+))?(?:-(\d+)-g)?`)
	commitTime    = regexp.MustCompile(` of (\d+)-(\d+)-(\d+)T(\d+):(\d+):(\d+)Z$`)
)

// isOlder reports whether version a is known to come before b.
func isOlder(a, b string) bool {
	for _, pattern := range []*regexp.Regexp{releaseNumber, commitTime} {
		if first, second := pattern.FindStringSubmatch(a), pattern.FindStringSubmatch(b); first != nil && second != nil {
			return slices.CompareFunc(first[1:], second[1:], compareNumbers) < 0
		}
	}
	return false
}

func compareNumbers(a, b string) int {
	first, _ := strconv.Atoi(a)
	second, _ := strconv.Atoi(b)
	return first - second
}
