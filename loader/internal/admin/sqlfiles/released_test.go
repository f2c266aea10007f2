package sqlfiles

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write released.txt")

func TestManifestListsEveryReleasedFile(t *testing.T) {
	archives, _ := filepath.Glob("../../../../tests/testdata/releases/*.tar.gz")
	var lines []string
	for _, archive := range archives {
		dir := t.TempDir()
		if output, err := exec.Command("tar", "-xzf", archive, "-C", dir).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		files, err := readFiles(os.DirFS(dir), BuiltIn)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, "# Format "+strings.TrimSuffix(filepath.Base(archive), ".tar.gz")+"\n")
		for _, file := range files {
			if line := file.Checksum() + " " + file.Path + "\n"; !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	want := "# The checksum of each SQL file of each release. Generated: go test -run TestManifest -update\n" + strings.Join(lines, "")
	if *update {
		if err := os.WriteFile("released.txt", []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if len(lines) == 0 || released != want {
		t.Error("released.txt is out of date: run this test with -update")
	}
}
