package plan

import "testing"

func TestIsOlder(t *testing.T) {
	for _, pair := range [][2]string{
		{"25.12.3.1", "26.6"},
		{"26.6", "26.10.1.2"},
		{"v1.2.0", "v1.2.0-3-gabc1234"},
		{"v1.2.9 of 2027-05-01T00:00:00Z", "v1.10.0 of 2027-01-01T00:00:00Z"},
		{"fed4321 of 2027-01-01T09:59:59Z", "1234abc of 2027-01-01T10:00:00Z"},
		{"dev of 2027-01-01T00:00:00Z", "v1.0.0 of 2027-01-02T00:00:00Z"},
	} {
		if !isOlder(pair[0], pair[1]) || isOlder(pair[1], pair[0]) {
			t.Errorf("%s must be older than %s", pair[0], pair[1])
		}
	}
	if isOlder("26.6.1.1", "26.6") || isOlder("dev", "v1.0.0") || isOlder("v1.0.0", "dev") {
		t.Error("a version that is not known to be older must pass")
	}
}
