package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"skyhouse/tests/harness"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```$")
	inlineCode  = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
	citation    = regexp.MustCompile(`\bdocs/[\w./-]+\.md\b(#[\w-]+)?`)
)

func TestLinksResolve(t *testing.T) {
	t.Parallel()
	repository := os.DirFS(harness.Root(t))
	for _, page := range append(files(t, repository, "docs", ".md"), "README.md") {
		prose := codeBlock.ReplaceAllString(string(harness.ReadPage(t, page)), "")
		for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose, ""), -1) {
			target := match[1]
			if strings.Contains(target, "://") {
				continue
			}
			if strings.HasPrefix(target, "#") {
				target = path.Base(page) + target
			}
			if err := resolve(repository, path.Join(path.Dir(page), target)); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
			}
		}
	}
}

// Migrations count too: a released one never changes, so a page that it cites may not move.
func TestCitedPagesExist(t *testing.T) {
	t.Parallel()
	repository := os.DirFS(harness.Root(t))
	for _, folder := range []string{"loader", "migrations", "views", "dictionaries", "tests", "docs"} {
		for _, file := range files(t, repository, folder, ".go", ".sql", ".yml", ".yaml") {
			for _, cited := range citation.FindAllString(string(harness.ReadPage(t, file)), -1) {
				if err := resolve(repository, cited); err != nil {
					t.Errorf("%s cites %s: %v", file, cited, err)
				}
			}
		}
	}
}

// files gives those below a folder that have one of the extensions.
func files(t *testing.T, repository fs.FS, folder string, extensions ...string) []string {
	t.Helper()
	var found []string
	harness.Must(t, fs.WalkDir(repository, folder, func(name string, _ fs.DirEntry, err error) error {
		if slices.Contains(extensions, path.Ext(name)) {
			found = append(found, name)
		}
		return err
	}))
	if len(found) == 0 {
		t.Fatalf("%s has no file that ends in %v", folder, extensions)
	}
	return found
}

// resolve fails unless the file exists, and has a heading for the #anchor if there is one.
func resolve(repository fs.FS, target string) error {
	file, anchor, hasAnchor := strings.Cut(target, "#")
	if !hasAnchor {
		_, err := fs.Stat(repository, file)
		return err
	}
	text, err := fs.ReadFile(repository, file)
	if err != nil {
		return err
	}
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(string(text), ""), -1) {
		// This is how GitHub makes an anchor from a heading.
		if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor {
			return nil
		}
	}
	return fmt.Errorf("%s has no heading for #%s", file, anchor)
}
