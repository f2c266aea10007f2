-- Whether a silence with these patterns covers an alert.
CREATE FUNCTION skyhouse_silences AS (of_rules, of_names, alert_rule, alert_name) ->
    match(alert_rule, skyhouse_star_pattern(of_rules)) AND match(alert_name, skyhouse_star_pattern(of_names))
