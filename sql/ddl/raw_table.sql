-- A source as Flume wrote it, one row a line. Its partitions are the day folders, in place.
create external table if not exists {{ name }} (
    line string comment 'The line as it arrived: not parsed, checked or deduplicated.'
)
comment {{ ('The files of the source ' ~ source ~ '.') | text }}
partitioned by (dt string comment 'The date in the name of the folder, as YYYY-MM-DD.')
row format serde 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
with serdeproperties (
    'serialization.last.column.takes.rest' = 'true',
    'serialization.encoding' = {{ encoding | text }}
)
stored as {{ stored_as }}
location {{ location | text }}
tblproperties (
    'logpond.location' = {{ owner | text }},
    'discover.partitions' = 'false',
    'external.table.purge' = 'false'
)
