/* Linked into the ThreadSanitizer build only.
 *
 * The system's GLib is not instrumented, and locks with futexes, so the sanitizer would see no
 * order between threads and report every guarded access. Each function here stands in front of
 * GLib's own, for Trestle and for GIO, and tells the sanitizer what order it gives. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <glib-object.h>
#include <sanitizer/tsan_interface.h>

/* GLib's own function. Threads that look it up at once all store the same address. */
#define REAL(name)                                                                                 \
    ({                                                                                             \
        static void *address;                                                                      \
        if (__atomic_load_n(&address, __ATOMIC_RELAXED) == NULL)                                   \
            __atomic_store_n(&address, dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED);                 \
        (__typeof__(&(name)))__atomic_load_n(&address, __ATOMIC_RELAXED);                          \
    })

void
g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

gboolean
g_mutex_trylock(GMutex *mutex)
{
    gboolean locked = REAL(g_mutex_trylock)(mutex);
    if (locked)
        __tsan_acquire(mutex);
    return locked;
}

void
g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void
g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    __tsan_acquire(mutex);
}

gboolean
g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
    __tsan_acquire(mutex);
    return signalled;
}

typedef struct {
    GOnce *once;
    GThreadFunc func;
    gpointer arg;
} Once;

/* The g_once() macro reads .status with an atomic load, which the sanitizer does see. */
static gpointer
run_once(gpointer data)
{
    const Once *job = data;
    gpointer result = job->func(job->arg);
    __tsan_release((void *)&job->once->status);
    return result;
}

gpointer
g_once_impl(GOnce *once, GThreadFunc func, gpointer arg)
{
    gpointer result = REAL(g_once_impl)(once, run_once, &(Once){once, func, arg});
    __tsan_acquire((void *)&once->status);
    return result;
}

#undef g_once_init_enter
gboolean
g_once_init_enter(volatile void *location)
{
    gboolean first = REAL(g_once_init_enter)(location);
    __tsan_acquire((void *)location);
    return first;
}

#undef g_once_init_leave
void
g_once_init_leave(volatile void *location, gsize result)
{
    __tsan_release((void *)location);
    REAL(g_once_init_leave)(location, result);
}

/* Takes the place of a pool's user data. */
typedef struct {
    GFunc func;
    gpointer user_data;
} Work;

static void
run_work(gpointer data, gpointer user_data)
{
    __tsan_acquire(data);
    Work *work = user_data;
    work->func(data, work->user_data);
    __tsan_release(work);
}

GThreadPool *
g_thread_pool_new(GFunc func, gpointer user_data, gint max_threads, gboolean exclusive,
                  GError **error)
{
    Work *work = g_memdup2(&(Work){func, user_data}, sizeof(Work));
    return REAL(g_thread_pool_new)(run_work, work, max_threads, exclusive, error);
}

gboolean
g_thread_pool_push(GThreadPool *pool, gpointer data, GError **error)
{
    __tsan_release(data);
    return REAL(g_thread_pool_push)(pool, data, error);
}

/* Not instrumented, since the pool's last thread may be the one that frees what this reads. */
__attribute__((no_sanitize("thread"))) void
g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait_)
{
    Work *work = pool->user_data;
    REAL(g_thread_pool_free)(pool, immediate, wait_);
    if (wait_) {
        __tsan_acquire(work);
        g_free(work);
    }
}

void
g_async_queue_push(GAsyncQueue *queue, gpointer data)
{
    __tsan_release(queue);
    REAL(g_async_queue_push)(queue, data);
}

void
g_async_queue_push_front(GAsyncQueue *queue, gpointer item)
{
    __tsan_release(queue);
    REAL(g_async_queue_push_front)(queue, item);
}

gpointer
g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout)
{
    gpointer item = REAL(g_async_queue_timeout_pop)(queue, timeout);
    __tsan_acquire(queue);
    return item;
}

/* Whoever drops the last reference comes after all who dropped one. */
static _Thread_local GDestroyNotify clear_box;

static void
acquire_and_clear(gpointer box)
{
    __tsan_acquire(box);
    if (clear_box != NULL)
        clear_box(box);
}

void
g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
    __tsan_release(mem_block);
    clear_box = clear_func;
    REAL(g_atomic_rc_box_release_full)(mem_block, acquire_and_clear);
}

/* Which reference is the last is not known here, so each comes after those before it. */
#define ORDER_UNREF(name, Type)                                                                    \
    void name(Type counted)                                                                        \
    {                                                                                              \
        __tsan_release(counted);                                                                   \
        __tsan_acquire(counted);                                                                   \
        REAL(name)(counted);                                                                       \
    }

ORDER_UNREF(g_object_unref, gpointer)
ORDER_UNREF(g_ptr_array_unref, GPtrArray *)
ORDER_UNREF(g_hash_table_unref, GHashTable *)
ORDER_UNREF(g_main_context_unref, GMainContext *)

/* These fill tables for the whole process, under locks that are taken inside the library. */
#define IN_TURN(lock, Result, name, parameters, arguments)                                         \
    Result name parameters                                                                         \
    {                                                                                              \
        g_mutex_lock(&(lock));                                                                     \
        Result result = REAL(name) arguments;                                                      \
        g_mutex_unlock(&(lock));                                                                   \
        return result;                                                                             \
    }

static GMutex quarks, user_facts;
IN_TURN(quarks, const char *, g_intern_string, (const char *string), (string))
IN_TURN(quarks, const char *, g_intern_static_string, (const char *string), (string))
IN_TURN(quarks, GQuark, g_quark_from_string, (const char *string), (string))
IN_TURN(quarks, GQuark, g_quark_from_static_string, (const char *string), (string))
IN_TURN(quarks, GQuark, g_quark_try_string, (const char *string), (string))
IN_TURN(user_facts, const char *, g_get_home_dir, (void), ())
IN_TURN(user_facts, const char *, g_get_user_name, (void), ())

/* The sanitizer has these, but its header does not. */
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);

/* One thread allocates a source and the main loop frees it, under the main context's lock, which is
 * taken inside the library. So what GLib allocates here goes unrecorded. */
#define UNRECORDED(call)                                                                           \
    ({                                                                                             \
        AnnotateIgnoreWritesBegin(__FILE__, __LINE__);                                             \
        guint id = (call);                                                                         \
        AnnotateIgnoreWritesEnd(__FILE__, __LINE__);                                               \
        id;                                                                                        \
    })

guint
g_idle_add(GSourceFunc function, gpointer data)
{
    return UNRECORDED(REAL(g_idle_add)(function, data));
}

guint
g_timeout_add(guint interval, GSourceFunc function, gpointer data)
{
    return UNRECORDED(REAL(g_timeout_add)(interval, function, data));
}
