-- The owner and the team of a service, or else of its application. It reads the table, not the dictionary,
-- so that the row policy keeps the other teams' rows from a team's reader.
CREATE FUNCTION skyhouse_contact AS (of_app, of_service) ->
    arrayMap(
        contacts -> contacts[if(mapContains(contacts, cityHash64(toString(of_app), toString(of_service))), cityHash64(toString(of_app), toString(of_service)), cityHash64(toString(of_app), ''))],
        [assumeNotNull((SELECT mapFromArrays(groupArray(cityHash64(app_code, service_name)), groupArray((owner, team))) FROM service_contacts))]
    )[1]
