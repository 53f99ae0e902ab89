-- A view from sql/views.
create or replace view {{ name }} as
{{ query }}
