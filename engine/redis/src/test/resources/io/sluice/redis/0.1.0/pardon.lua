-- Forgets a budget, and leaves a mark that makes each node's next heartbeat drop the refusals that it remembers.
-- KEYS: the budget's state, the mark. ARGV: the mark's life in ms.
redis.call('SET', KEYS[2], string.format('%d', now), 'PX', ARGV[1])
redis.call('DEL', KEYS[1])
return {}
