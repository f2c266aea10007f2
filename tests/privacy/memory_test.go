package privacy

import (
	"fmt"
	"testing"

	"skyhouse/tests/harness"
)

func TestMaskingNeedsASmallMultipleOfItsInput(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	for _, c := range []struct{ records, tokens int }{{2000, 60}, {1, 120_000}} {
		const tokenBytes, multiple = 70, 18
		db.Want(t, c.records*c.tokens, fmt.Sprintf(`
			WITH assumeNotNull((SELECT masks FROM current_masks)) AS _masks
			SELECT sum(countSubstrings(if(skyhouse_has_hint(payload, _masks), skyhouse_mask_json(payload, _masks), payload), '***'))
			FROM (
				SELECT concat('{"text":', toJSONString(repeat(concat('{"token":"abc', toString(number), '","note":"', repeat('x', 32), '"},'), %d)), '}') AS payload
				FROM numbers(%d)
			)
			SETTINGS short_circuit_function_evaluation = 'force_enable', max_threads = 1, max_memory_usage = %d`,
			c.tokens, c.records, c.records*c.tokens*tokenBytes*multiple))
	}
}
