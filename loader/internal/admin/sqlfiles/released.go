package sqlfiles

import (
	_ "embed" // For released.txt.
	"strings"
)

// released has a line with the checksum and the path of each file of each release.
//
//go:embed released.txt
var released string

// isReleased reports whether a release had this very text. A migration must also have had this name.
func (f File) isReleased() bool {
	if f.isMigration() {
		return strings.Contains(released, "\n"+f.Checksum()+" "+f.Path+"\n")
	}
	return !f.SQL.IsEmpty() && strings.Contains(released, "\n"+f.Checksum()+" ")
}

// IsNew reports whether a built-in object has changed since the first release.
func (f File) IsNew() bool {
	first, _, _ := strings.Cut(released, "# Format 2\n")
	return !strings.Contains(first, "\n"+f.Checksum()+" ")
}

// WasReleased reports whether a release had an object of this name.
func WasReleased(name string) bool { return strings.Contains(released, "/"+name+".sql\n") }

// Matches reports whether a migration is the one that was recorded with a checksum.
// A built-in migration also matches each text that it had in a release.
func (f File) Matches(checksum string) bool {
	return checksum == f.Checksum() || f.Origin == BuiltIn && strings.Contains(released, "\n"+checksum+" "+f.Path+"\n")
}
