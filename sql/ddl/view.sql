-- A view from sql/views.
create or replace view {{ name }}
tblproperties ('logpond.location' = {{ owner | text }})
as
{{ query }}
