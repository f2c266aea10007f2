package sqlfiles

import (
	_ "embed" // For released.txt.
	"strings"

	"skyhouse"
)

//go:embed released.txt
var released string

// Matches reports whether a migration is the one that was recorded with a checksum.
// A built-in migration also matches each text that it had in a release.
func (f File) Matches(checksum string) bool {
	if checksum == f.Checksum() {
		return true
	}
	if !strings.Contains(released, "\n"+checksum+" "+f.Path+"\n") {
		return false
	}
	builtIn, err := readFile(skyhouse.SQL, f.Path)
	return err == nil && builtIn.String() == f.SQL.String()
}
