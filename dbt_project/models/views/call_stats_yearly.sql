{{ logpond_call_stats(ref('call_stats_daily'), 'call_year', 4) }}
