#include "web/rate.h"

#include "base/clock.h"

guint
tr_bucket_take(TrBucket *bucket, TrRate rate)
{
    gint64 now = tr_clock_now();
    gint64 full_at = MAX(bucket->full_at, now) + rate.interval;
    gint64 wait = full_at - now - rate.burst * rate.interval;
    if (wait > 0)
        return (guint)((wait + G_TIME_SPAN_SECOND - 1) / G_TIME_SPAN_SECOND);
    bucket->full_at = full_at;
    return 0;
}

void
tr_bucket_give_back(TrBucket *bucket, TrRate rate)
{
    bucket->full_at -= rate.interval;
}

struct TrLimiter {
    TrRate rate;
    GMutex lock;
    GHashTable *buckets;
    gint64 swept;
};

TrLimiter *
tr_limiter_new(guint each_minute)
{
    TrLimiter *limiter = g_new0(TrLimiter, 1);
    limiter->rate = (TrRate){each_minute, G_TIME_SPAN_MINUTE / each_minute};
    g_mutex_init(&limiter->lock);
    limiter->buckets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return limiter;
}

void
tr_limiter_free(TrLimiter *limiter)
{
    g_mutex_clear(&limiter->lock);
    g_hash_table_unref(limiter->buckets);
    g_free(limiter);
}

static gboolean
is_full(gpointer name, gpointer bucket, gpointer now)
{
    return ((TrBucket *)bucket)->full_at <= *(gint64 *)now;
}

guint
tr_limiter_take(TrLimiter *limiter, const char *name)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&limiter->lock);
    gint64 now = tr_clock_now();
    if (now - limiter->swept > G_TIME_SPAN_MINUTE) {
        g_hash_table_foreach_remove(limiter->buckets, is_full, &now);
        limiter->swept = now;
    }
    TrBucket *bucket = g_hash_table_lookup(limiter->buckets, name);
    if (bucket == NULL) {
        bucket = g_new0(TrBucket, 1);
        g_hash_table_insert(limiter->buckets, g_strdup(name), bucket);
    }
    return tr_bucket_take(bucket, limiter->rate);
}
