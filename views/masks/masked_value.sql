-- With the definer's rights, so that a reader can search for a value without seeing the key.
CREATE VIEW masked_value
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT skyhouse_keyed_hash({value:String}, hash_key) AS hash
FROM mask_rules
WHERE name = {rule:String} AND hash_key != ''
COMMENT 'masked_value(rule, value): what a rule with a hash_key stores in place of a value'
