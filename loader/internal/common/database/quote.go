package database

import "strings"

var escapes = strings.NewReplacer(`\`, `\\`, "`", "\\`", `'`, `\'`)

// Identifier quotes the name of a database, table or column.
func Identifier(name string) string { return "`" + escapes.Replace(name) + "`" }

// Literal quotes a string, for the statements that cannot bind values.
func Literal(text string) string { return "'" + escapes.Replace(text) + "'" }
