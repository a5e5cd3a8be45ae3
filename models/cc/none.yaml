description: No congestion control; receivers send no CNPs, and senders stay at line rate
