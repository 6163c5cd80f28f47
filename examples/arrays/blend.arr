# Mixes two signals, and keeps the larger of the mix and their gap.
kernel blend(a, b) of 100
  mix = mean(a, b) * (3 - 2)
  gap = max(a - b, b - a)
  return max(mix + 0, gap * 2)
