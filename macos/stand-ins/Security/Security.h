/* Declares the little of Apple's Security and CoreFoundation that Trestle calls, for
 * `./dev check-macos`. It proves syntax and types only. A Mac builds with Apple's headers. */
#pragma once

#include <stdint.h>

typedef int32_t OSStatus;
typedef uint8_t UInt8;
typedef unsigned char Boolean;
typedef long CFIndex;
typedef const void *CFTypeRef;
typedef const struct CFAllocator *CFAllocatorRef;
typedef const struct CFBoolean *CFBooleanRef;
typedef const struct CFData *CFDataRef;
typedef const struct CFString *CFStringRef;
typedef const struct CFDictionary *CFDictionaryRef;
typedef struct CFDictionary *CFMutableDictionaryRef;
typedef struct CFDictionaryKeyCallBacks CFDictionaryKeyCallBacks;
typedef struct CFDictionaryValueCallBacks CFDictionaryValueCallBacks;
typedef struct SecKeychain *SecKeychainRef;
typedef uint32_t SecKeychainStatus;

enum {
    errSecSuccess = 0,
    errSecUserCanceled = -128,
    errSecAuthFailed = -25293,
    errSecItemNotFound = -25300,
    errSecNoDefaultKeychain = -25307,
    errSecInteractionNotAllowed = -25308,
    kCFStringEncodingUTF8 = 0x08000100,
    kSecUnlockStateStatus = 1,
};

/* macos/check.sh takes the names to export from the lines that start with "extern". */
extern const CFBooleanRef kCFBooleanTrue;
extern const CFDictionaryKeyCallBacks kCFTypeDictionaryKeyCallBacks;
extern const CFDictionaryValueCallBacks kCFTypeDictionaryValueCallBacks;
extern const CFStringRef kSecAttrAccount;
extern const CFStringRef kSecAttrLabel;
extern const CFStringRef kSecAttrService;
extern const CFStringRef kSecClass;
extern const CFStringRef kSecClassGenericPassword;
extern const CFStringRef kSecReturnData;
extern const CFStringRef kSecValueData;

extern void CFRelease(CFTypeRef object);
extern CFDataRef CFDataCreate(CFAllocatorRef allocator, const UInt8 *bytes, CFIndex length);
extern const UInt8 *CFDataGetBytePtr(CFDataRef data);
extern CFIndex CFDataGetLength(CFDataRef data);
extern CFStringRef CFStringCreateWithCString(CFAllocatorRef allocator, const char *text,
                                             uint32_t encoding);
extern CFMutableDictionaryRef CFDictionaryCreateMutable(CFAllocatorRef allocator, CFIndex capacity,
                                                        const CFDictionaryKeyCallBacks *keys,
                                                        const CFDictionaryValueCallBacks *values);
extern void CFDictionarySetValue(CFMutableDictionaryRef dictionary, const void *key,
                                 const void *value);

extern OSStatus SecItemAdd(CFDictionaryRef attributes, CFTypeRef *result);
extern OSStatus SecItemCopyMatching(CFDictionaryRef query, CFTypeRef *result);
extern OSStatus SecItemDelete(CFDictionaryRef query);
extern OSStatus SecItemUpdate(CFDictionaryRef query, CFDictionaryRef changes);
extern OSStatus SecKeychainGetStatus(SecKeychainRef keychain, SecKeychainStatus *status);
extern OSStatus SecKeychainSetUserInteractionAllowed(Boolean allowed);
