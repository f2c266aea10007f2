package harness

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"skyhouse/tests/sandbox"
)

// ReleasedFormats lists the format versions whose source is saved in tests/testdata/releases.
func ReleasedFormats(t testing.TB) (formats []string) {
	t.Helper()
	archives, _ := filepath.Glob(filepath.Join(Root(t), "tests", "testdata", "releases", "*.tar.gz"))
	for _, archive := range archives {
		formats = append(formats, strings.TrimSuffix(filepath.Base(archive), ".tar.gz"))
	}
	if len(formats) == 0 {
		t.Fatal("no release is saved")
	}
	return formats
}

// ReleasedBinary builds the skyhouse binary of a released format version, and gives its path.
func ReleasedBinary(t testing.TB, format string) string {
	t.Helper()
	archive := filepath.Join(Root(t), "tests", "testdata", "releases", format+".tar.gz")
	dir, err := sandbox.Cached("skyhouse-format-"+format, func(dir string) error {
		if output, err := exec.Command("tar", "-xzf", archive, "-C", dir).CombinedOutput(); err != nil {
			return fmt.Errorf("unpack %s: %w\n%s", archive, err, output)
		}
		_, err := build(dir, "./loader/cmd/skyhouse", filepath.Join(dir, "skyhouse"))
		return err
	})
	Must(t, err)
	return filepath.Join(dir, "skyhouse")
}
