"""Prints, as JSON, what HdrHistogram's own reader finds in an interval log."""

import json
import sys

from hdrh.histogram import HdrHistogram
from hdrh.log import HistogramLogReader

whole = HdrHistogram(1, 3600 * 10**9, 3)
reader = HistogramLogReader(sys.argv[1], whole)
intervals = []
stalls = 0
while (interval := reader.get_next_interval_histogram()) is not None:
    if interval.get_tag() == "stall":
        stalls += interval.get_total_count()
        continue
    whole.add(interval)
    intervals.append([interval.get_start_time_stamp(), interval.get_end_time_stamp()])

count = whole.get_total_count()
total = count * whole.get_mean_value()
json.dump(
    {
        "intervals": intervals,
        "count": count,
        "stalls": stalls,
        "total": total,
        "max": whole.get_max_value(),
    },
    sys.stdout,
)
