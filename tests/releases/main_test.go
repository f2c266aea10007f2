// Package releases tests what needs a certain release of ClickHouse, whichever the other tests run on.
package releases

import (
	"testing"

	"skyhouse/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
