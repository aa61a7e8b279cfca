export const maxFileBytes = 256 * 1024;
export const maxFiles = 200;
export const maxTotalBytes = 2 * 1024 * 1024;
export const maxChainLength = 100;
export const maxItems = 2000;
