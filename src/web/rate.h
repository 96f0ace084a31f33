/* Token buckets. */
#pragma once

#include <glib.h>

typedef struct {
    guint burst;     /* how many may be taken at once */
    gint64 interval; /* microseconds until one more may be */
} TrRate;

/* All zero is a full bucket. It has no lock. */
typedef struct {
    gint64 full_at;
} TrBucket;

/* Returns 0 when one was taken, else the seconds to wait, rounded up. */
guint tr_bucket_take(TrBucket *bucket, TrRate rate);
void tr_bucket_give_back(TrBucket *bucket, TrRate rate);

/* A bucket for each name. Any thread may take. Full buckets are forgotten. */
typedef struct TrLimiter TrLimiter;
TrLimiter *tr_limiter_new(guint each_minute);
void tr_limiter_free(TrLimiter *limiter);
guint tr_limiter_take(TrLimiter *limiter, const char *name);
