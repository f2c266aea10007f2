package migrate

import (
	"context"
	"fmt"
	"slices"

	"skyhouse/loader/internal/admin/scratch"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/common/database"
)

// checkLogin loads one dictionary, since the password that they were all given may have changed.
func (t *target) checkLogin(ctx context.Context) {
	at := slices.IndexFunc(t.objects, func(o sqlfiles.Object) bool {
		return o.SQL.NeedsLogin() && t.tables.has(o.Name) && t.records[o.Name].isOurs()
	})
	t.staleLogin = at >= 0 && isRefusedLogin(t.conn.Exec(ctx, reloadDictionary(t.objects[at].Name)))
}

func isRefusedLogin(err error) bool {
	code := database.Code(err)
	return code == database.AuthenticationFailed || code == database.RequiredPassword
}

// explain adds the fix to an error of the server. We are logged in, so a refused login is a dictionary's.
func explain(err error) error {
	if !isRefusedLogin(err) {
		return err
	}
	return fmt.Errorf("a dictionary cannot log in to its own server to read its table: "+
		"give the named collection %s a user and a password that work from localhost (docs/migrations.md)", scratch.LoginCollection)
}
