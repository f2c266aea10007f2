// Package terminal makes other people's text safe to print on a terminal.
package terminal

import (
	"strconv"
	"strings"
)

// Printable writes line ends and other control characters as escapes, such as \n.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if strconv.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
