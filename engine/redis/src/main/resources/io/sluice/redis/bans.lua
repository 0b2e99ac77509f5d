-- All versions of a rule share one ban. Each applies it for at most its own duration, and not at all without `ban`.

-- Returns the remainder of the stored ban under the limiter's rule. If another version has started a ban that is longer
-- than this rule's, the rule's duration applies from `banSeen.at`, the time at which that was first noticed.
local function computeRemainingBan(limiter)
  local state, now, duration = limiter.state, limiter.now, limiter.rule.banDuration
  if duration == 0 or (state.banned or 0) <= now then return 0 end
  if not (state.banSeen and state.banSeen.ends == state.banned) then
    if state.banned <= now + duration then return state.banned - now end
    state.banSeen, limiter.dirty = { at = now, ends = state.banned }, true
  end
  return max(0, min(state.banned, state.banSeen.at + duration) - now)
end

-- Bans the key for at least `duration`, up to the duration of its rule. It never shortens the ban of another version.
local function extendBan(limiter, duration)
  local state, maxDuration = limiter.state, limiter.rule.banDuration
  duration = min(duration, maxDuration)
  if duration <= limiter.remainingBan then return end
  local endsAt = limiter.now + duration
  if endsAt >= (state.banned or 0) then
    state.banned, state.banSeen = endsAt, nil
  else
    state.banSeen = { at = endsAt - maxDuration, ends = state.banned }
  end
  limiter.remainingBan, limiter.dirty = duration, true
end

