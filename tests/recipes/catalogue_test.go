package recipes

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

func TestCatalogueFromMySQL(t *testing.T) {
	t.Parallel()
	db := harness.NewClickHouse(t, sandbox.ClickHouseOptions{}).Database("obs_dw")
	db.MustRun(t, "migrate", "up")
	recipe := harness.ReadPage(t, "docs/how-to/recipes.md").Section(t, "Fill the service catalogue from MySQL")
	cmdb := mariaDB{dir: t.TempDir(), port: harness.ReservePort(t)}
	server := cmdb.start(t, `CREATE DATABASE cmdb;
		CREATE TABLE cmdb.services (app varchar(50), service varchar(50), owner varchar(50), team varchar(50)) CHARSET utf8mb4;
		INSERT INTO cmdb.services VALUES ('pay', 'billing', '支付值班', NULL);`)
	wantOwner := func(owner string) {
		t.Helper()
		db.Exec(t, "SYSTEM RELOAD DICTIONARY service_catalog")
		db.Want(t, owner, "SELECT dictGet('service_catalog', 'owner', ('pay', 'billing'))")
	}
	refresh := func() error {
		db.Exec(t, "SYSTEM REFRESH VIEW cmdb_import")
		_, err := db.TryText("SYSTEM WAIT VIEW cmdb_import")
		return err
	}
	follow(t, db, recipe.Replace(t, "cmdb.example.com", "127.0.0.1", "3306", strconv.Itoa(cmdb.port)))
	db.WaitFor(t, 1, "SELECT count() FROM setting_service_catalog FINAL")
	wantOwner("支付值班")

	server.Terminate(t)
	harness.Must(t, db.Server.Restart())
	if refresh() == nil {
		t.Error("the import did not notice the outage")
	}
	db.Load(t, traffic.New("pay::billing").ID("during-the-outage").Segment())
	db.Want(t, 1, "SELECT count() FROM dwd_trace_segment WHERE segment_id = 'during-the-outage'")
	wantOwner("支付值班")
	folder := harness.NewWarehouse(t)
	folder.AddMigration(t, "ALTER TABLE setting_service_catalog ADD COLUMN IF NOT EXISTS pager String", "ALTER TABLE setting_service_catalog DROP COLUMN IF EXISTS pager")
	folder.Migrate(t, db, "up").WantExit(t, 0)

	cmdb.start(t, "UPDATE cmdb.services SET owner = 'billing-oncall';")
	harness.Eventually(t, refresh)
	wantOwner("billing-oncall")
}

// mariaDB is a server on loopback. It has no accounts, which saves the seconds that making them takes.
type mariaDB struct {
	dir  string
	port int
}

// start returns once the server has run the statements and takes connections.
func (m mariaDB) start(t *testing.T, statements string) *harness.Process {
	t.Helper()
	program, err := exec.LookPath("mariadbd")
	if err != nil { // Debian keeps it off the PATH of all but root.
		program, err = exec.LookPath("/usr/sbin/mariadbd")
	}
	if err != nil {
		t.Fatal("this test needs mariadbd: install MariaDB (on Debian, mariadb-server-core)")
	}
	args := []string{
		"--no-defaults", "--datadir=" + m.dir, "--socket=mariadb.sock", "--bind-address=127.0.0.1", fmt.Sprint("--port=", m.port),
		"--skip-grant-tables", "--skip-innodb", "--default-storage-engine=MyISAM", "--character-set-server=utf8mb4",
		"--init-file=" + harness.WriteFile(t, "init.sql", []byte(statements+"\n")),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	server := harness.Command{Program: program, Args: args}.Start(t)
	server.WaitLog(t, "ready for connections")
	return server
}
