# Simulated: recorded on loopback from hall_toolkit.testing. Every post and account is invented.
version: 1
interactions:
- request:
    method: GET
    uri: http://127.0.0.1:44261/2/users/by/username/demo_island
    body: null
    headers: {}
    query: {}
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - application/json
    body:
      string:
        data:
          id: '3589478545'
          name: アイランド秋葉原 公式（架空）
          username: demo_island
- request:
    method: GET
    uri: http://127.0.0.1:44261/2/users/3589478545/tweets
    body: null
    headers: {}
    query:
      exclude: retweets
      max_results: '20'
      start_time: '2026-12-23T15:00:00Z'
      end_time: '2026-12-24T14:59:59Z'
      tweet.fields: created_at,note_tweet,article,conversation_id,entities,attachments,referenced_tweets
      expansions: attachments.media_keys
      media.fields: type,url,preview_image_url,alt_text
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - application/json
    body:
      string:
        data:
        - id: '2136055030873284948'
          text: 明日12/25の営業案内です。詳しくは画像をご覧ください。
          edit_history_tweet_ids:
          - '2136055030873284948'
          created_at: '2026-12-24T11:03:00.000Z'
          conversation_id: '2136055030873284948'
          attachments:
            media_keys:
            - '3_2136055030873284948'
        - id: '2135957278422175679'
          text: 本日もご来場ありがとうございます。店内の様子を動画でお届けします。
          edit_history_tweet_ids:
          - '2135957278422175679'
          created_at: '2026-12-24T04:34:34.000Z'
          conversation_id: '2135957278422175679'
          attachments:
            media_keys:
            - '3_2135957278422175679'
        includes:
          media:
          - media_key: '3_2136055030873284948'
            type: photo
            url: https://media.demo.invalid/media/2136055030873284948.png
            alt_text: 12/25 営業案内
          - media_key: '3_2135957278422175679'
            type: video
            preview_image_url: https://media.demo.invalid/media/2135957278422175679.png
            alt_text: 店内の様子
        meta:
          result_count: 2
          newest_id: '2136055030873284948'
          oldest_id: '2135957278422175679'
