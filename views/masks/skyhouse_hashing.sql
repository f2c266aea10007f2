-- An aggregate over mask rules: a chooser among those of one kind that hash, and their keys.
CREATE FUNCTION skyhouse_hashing AS (is_of_kind, whole_rule, its_key) ->
    (
        skyhouse_chooser(groupArrayIf(concat('(?s:.*)', whole_rule, '(?s:.*)'), is_of_kind AND its_key != '')),
        groupArrayIf(its_key, is_of_kind AND its_key != '')
    )
